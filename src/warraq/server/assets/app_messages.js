// The app's interface text, as [English, Arabic].

import { MESSAGES } from "../../review/assets/messages.js";

Object.assign(MESSAGES, {
  home: ["Open another text", "فتح نص آخر"],
  heading: ["Judeo-Arabic in Arabic script", "العربية اليهودية بالخط العربي"],
  introduction: [
    "Paste Judeo-Arabic to transliterate it, or Arabic to vocalise it. Then check the doubtful words, and download the corrected document.",
    "الصق نصاً بالعربية اليهودية لنقله إلى الخط العربي، أو نصاً عربياً لتشكيله. ثم راجع الكلمات المشكوك فيها ونزِّل المستند المصحَّح.",
  ],
  pasteHere: ["Paste or type a text here", "الصق النص أو اكتبه هنا"],
  chooseFile: ["Open a file…", "فتح ملف…"],
  example: ["Try an example", "جرِّب مثالاً"],
  openText: ["Review and correct", "المراجعة والتصحيح"],
  dropHint: ["Or drop a file anywhere on this page:", "أو أسقط ملفاً في أي مكان من هذه الصفحة:"],
  recent: ["Continue where you stopped", "تابع من حيث توقفت"],
  removeRecent: ["Remove from this list", "إزالة من القائمة"],
  options: ["Options", "الخيارات"],
  download: ["Download", "تنزيل"],
  cancel: ["Cancel", "إلغاء"],

  task: ["Task", "المهمة"],
  taskAuto: ["By script", "بحسب الخط"],
  transliteration: ["Transliterate", "النقل إلى الخط العربي"],
  diacritization: ["Vocalise Arabic", "تشكيل العربية"],
  romanization: ["Romanization", "الكتابة اللاتينية"],
  none: ["None", "بلا"],
  chooseGlossary: ["Add a glossary…", "إضافة مسرد…"],
  removeGlossary: ["Remove the glossary", "إزالة المسرد"],
  moreOptions: ["More options", "خيارات أخرى"],
  field: ["Column or field", "العمود أو الحقل"],
  encoding: ["Encoding", "الترميز"],
  encodingAuto: ["Unicode", "يونيكود"],
  cp1255: ["Hebrew Windows (cp1255)", "ويندوز العبري (cp1255)"],
  cp1256: ["Arabic Windows (cp1256)", "ويندوز العربي (cp1256)"],

  "option.vowels": ["Vowels", "التشكيل"],
  "option.edition": ["Reader's edition", "نشرة للقارئ العربي"],
  "option.keep_hebrew": ["Keep Hebrew words", "إبقاء الكلمات العبرية"],
  "option.marks": ["Shadda and tanwin", "الشدّة والتنوين"],
  "option.expand_abbreviations": ["Expand abbreviations", "فكّ الاختصارات"],
  "option.join_articles": ["Join detached articles", "وصل «ال» المنفصلة"],
  "option.arabic_punctuation": ["Arabic punctuation", "الترقيم العربي"],
  "option.arabic_names": ["Arabic forms of names", "الأعلام بصيغها العربية"],
  "option.numerals": ["Numerals as digits", "حساب الجمّل بالأرقام"],
  "option.citations": ["Bible references", "تخريج آيات الكتاب المقدس"],
  "option.translate_quotations": ["Translate Bible quotations", "ترجمة آيات الكتاب المقدس"],
  "option.case_endings": ["Case endings", "حركات الإعراب"],
  "option.pausal": ["Pausal forms", "الوقف على أواخر الجمل"],
  "option.style": ["Style", "أسلوب التشكيل"],
  "choice.tashkeela": ["Tashkeela", "المعتاد"],
  "choice.full": ["Full", "التام"],
  "choice.qamus": ["Qāmūs", "القاموس المحيط"],

  tooLarge: [
    "{name} is larger than this server's limit of {limit} MB.",
    "حجم {name} يتجاوز حدّ هذا الخادم، وهو {limit} ميغابايت.",
  ],
  unreachable: [
    "The server does not answer. Check that warraq serve is still running. You can go on correcting meanwhile.",
    "الخادم لا يستجيب. تأكد أن warraq serve ما زال يعمل. يمكنك متابعة التصحيح في هذه الأثناء.",
  ],
  rejected: ["{detail}", "تعذّر إتمام الطلب: \u2066{detail}\u2069"],
  leaveUnsaved: [
    "This browser has not stored your corrections. Leave this text and lose them?",
    "لم يحفظ هذا المتصفح تصحيحاتك. هل تغادر هذا النص وتفقدها؟",
  ],
});
