// The editor's interface text, as [English, Arabic]. Braces mark placeholders.

export const MESSAGES = {
  otherLanguage: ["العربية", "English"],
  find: ["Find in either script", "ابحث بأيّ من الخطّين"],
  findNext: ["Next match", "النتيجة التالية"],
  findPrevious: ["Previous match", "النتيجة السابقة"],
  matchCount: ["{position} of {count}", "{position} من {count}"],
  noMatch: ["No match", "لا نتائج"],
  progress: ["{remaining} left to check, {decided} decided", "المتبقي: {remaining}، المحسوم: {decided}"],
  threshold: ["Doubtful below", "حدّ الشكّ"],
  doubtful: ["doubtful", "مشكوك فيه"],
  decided: ["decided", "محسوم"],
  hebrew: ["Hebrew", "عبري"],

  export: ["Export", "تصدير"],
  exportText: ["Plain text", "نص فقط"],
  exportTextHint: ["The corrected text, without formatting", "النص المصحَّح دون تنسيق"],
  exportCorrections: ["Corrections", "التصحيحات"],
  exportCorrectionsHint: ["All decisions, as a backup or for --corrections", "كل القرارات، نسخةً احتياطية"],
  exportGlossary: ["Glossary", "المسرد"],
  exportGlossaryHint: ["Readings for all occurrences, for other texts", "قراءات كل المواضع، لنصوص أخرى"],
  exportPairs: ["Training pairs", "أزواج التدريب"],
  exportPairsHint: ["For warraq finetune", "لتدريب النموذج على نصوصك"],
  importCorrections: ["Import corrections…", "استيراد تصحيحات…"],
  importCorrectionsHint: ["Merge a backup into this review", "دمج نسخة احتياطية في هذه المراجعة"],
  print: ["Print…", "طباعة…"],

  selectHint: ["Select a word, or go to the next doubtful one.", "اختر كلمة، أو انتقل إلى موضع الشكّ التالي."],
  typedReading: ["Your reading", "قراءتك"],
  keypad: ["Show Arabic letters and marks", "إظهار الحروف والحركات"],
  applyTyped: ["Apply", "تطبيق"],
  next: ["Next", "التالي"],
  previous: ["Previous", "السابق"],
  accept: ["Accept", "اعتماد"],
  keepHebrew: ["Keep Hebrew", "إبقاء بالعبرية"],
  everywhere: ["All occurrences", "كل المواضع"],
  undo: ["Undo", "تراجع"],
  redo: ["Redo", "إعادة"],
  wordByWord: ["Word by word", "كلمة كلمة"],
  noneLeft: ["No doubtful word is left.", "لم تبق كلمة مشكوك فيها."],

  header: ["Header", "رأس الصفحة"],
  footer: ["Footer", "تذييل الصفحة"],
  footnote: ["Footnote", "حاشية"],
  endnote: ["Endnote", "تعليق ختامي"],
  comment: ["Comment", "تعليق"],

  lettersChanged: ["Only the marks can change: keep the word's letters.", "غيِّر الحركات فقط، وأبقِ حروف الكلمة."],
  leadingMark: ["A mark must follow a letter.", "يجب أن تأتي الحركة بعد حرف."],
  repeatedMark: ["A letter takes one vowel and one shadda at most.", "لا يحمل الحرف أكثر من حركة واحدة وشدّة."],
  noLetters: [
    "Type the reading in Arabic or Hebrew letters, or press Esc to discard it.",
    "اكتب القراءة بحروف عربية أو عبرية، أو اضغط Esc لإلغائها.",
  ],
  formula: ["A reading cannot begin with =, +, - or @.", "لا تبدأ القراءة بأيّ من العلامات = + - @"],

  notCorrections: [
    "This is not a complete corrections file. Choose a .corrections.json file, saved with Export > Corrections.",
    "ليس هذا ملف تصحيحات كاملاً. اختر ملف corrections.json المحفوظ من قائمة «تصدير» ثم «التصحيحات».",
  ],
  laterVersion: [
    "These corrections have format {version}. Upgrade Warraq to open them.",
    "صيغة هذه التصحيحات {version}. حدِّث ورّاق لفتحها.",
  ],
  otherTask: ["These corrections belong to the other task.", "هذه التصحيحات تخصّ المهمة الأخرى."],
  otherText: ["These corrections belong to another text.", "هذه التصحيحات تخصّ نصاً آخر."],
  otherTextFormat1: [
    "These corrections are for another text, or another version of this one. Import them there, and export them again.",
    "هذه التصحيحات لنص آخر أو لنسخة أخرى من هذا النص. استوردها هناك ثم صدِّرها من جديد.",
  ],
  merged: [
    "Decisions added: {added}. Already here: {duplicates}. Words changed: {changed}. The newer decision wins.",
    "قرارات أضيفت: {added}. موجودة من قبل: {duplicates}. كلمات تغيّرت: {changed}. يُعتمد القرار الأحدث.",
  ],
  inherited: [
    "Decisions carried over from an earlier version of this text: {count}.",
    "قرارات نُقلت من نسخة سابقة من هذا النص: {count}.",
  ],
  unmatched: [
    "Decisions whose word has changed, kept but not applied: {count}.",
    "قرارات تغيّرت كلماتها، فحُفظت ولم تُطبَّق: {count}.",
  ],
  unreadableStorage: [
    "The corrections in this browser could not be read, and are left as they are.",
    "تعذّرت قراءة التصحيحات المحفوظة في هذا المتصفح، وقد تُركت كما هي.",
  ],
  unsaved: [
    "This browser is not storing your corrections. Export them before you close the page.",
    "هذا المتصفح لا يحفظ تصحيحاتك. صدِّرها قبل إغلاق الصفحة.",
  ],
};
