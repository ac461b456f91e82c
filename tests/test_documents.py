"""HTML, XML and Markdown. In a template, each word that must be converted is between « and »."""

import json
import re

import pytest
from markup_files import convert_content, count_skipped_words, map_letters, read_words

from warraq.cli.main import main
from warraq.documents.tree_document import MARKUP

READINGS = {
    "וצל": "وصل",
    "כתאב": "كتاب",
    "אלכתאב": "الكتاب",
    "אלשיך": "الشيخ",
    "אלמדינה": "المدينة",
    "מן": "من",
    "אל": "ال",
    "אלמ": "الم",
    "דינה": "دينة",
    "מדינה": "مدينة",
    "אלכ": "الك",
    "תאב": "تاب",
    "כ`רג`": "خرج",
    "כ&apos;רג&apos;": "خرج",
    "כ&dot;רג&dot;": "خرج",
    "&#x5de;&#1503;": "من",
}
TEMPLATES = {
    "notes.md": """---
title: וצל
---
# «וצל» **«אלכ»**«תאב» «מן» [«אלמדינה»](https://example.org/וצל) `וצל` «כ`רג`» [«אלשיך»][כתאב] «וצל»[^מן]

```
וצל
```

|«וצל»|«כתאב»|
|-|-|
|«מן»|<span title="וצל">«אלמדינה»</span>|

[כתאב]: /כתאב.html
""",
    "page.html": """<!doctype html><html><head><title>וצל</title><style>p::after{content:"וצל"}</style></head>
<body><P title='וצל'>«וצל» <b>«אלכ»</b><!-- וצל -->«תאב»&nbsp;&amp; «&#x5de;&#1503;» «אל»<br>«מדינה» 1 < 2 & 3
<p>«וצל»<p>«כתאב» <span translate="no"><span>וצל</span> וצל</span><script>"וצל"</script> «כ&apos;רג&apos;»""",
    "edition.xml": """<?xml version='1.0' encoding='UTF-8'?>
<!DOCTYPE TEI [<!ENTITY name "וצל"><!ENTITY dot "&#x307;">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>וצל</title></teiHeader>
<text><body><p  n='וצל'
  rend="x">«וצל» «אלכ»<note>«מן» «אלשיך»</note><supplied reason="lost">«תאב»</supplied> «מן» «אלמ»
  <lb break="no"/>  «דינה» &name; <gap/> <foreign xml:lang="he">וצל</foreign><?pi וצל?>
<w>«וצל»</w><w>«כתאב»</w> <choice> <sic>«אלשיך»</sic> <corr>«אלכתאב»</corr> </choice> «כ&dot;רג&dot;»
<![CDATA[«מן» «אלמדינה» & <]]></p></body></text></TEI>""",
    "alto.xml": """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Description><fileName>וצל</fileName></Description>
<Layout><TextLine ID="וצל"><String ID="1" CONTENT="«וצל»" WC="0.9"/><SP/><String CONTENT='«מן»'/><SP/>
<String CONTENT="«אלמ»" SUBS_TYPE="HypPart1" SUBS_CONTENT="«אלמדינה»"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="«דינה»" SUBS_TYPE="HypPart2" SUBS_CONTENT="«אלמדינה»"/></TextLine></Layout></alto>""",
    "page.xml": """<pc:PcGts xmlns:pc="urn:page"><pc:Metadata><pc:Creator>וצל</pc:Creator></pc:Metadata><pc:Page>
<pc:TextRegion custom="וצל"><pc:TextLine><pc:Word><pc:TextEquiv><pc:Unicode>«וצל»</pc:Unicode></pc:TextEquiv></pc:Word>
<pc:Word><pc:TextEquiv><pc:Unicode>«אלכתאב»</pc:Unicode></pc:TextEquiv></pc:Word>
<pc:TextEquiv><pc:Unicode>«וצל» «אלכתאב»</pc:Unicode></pc:TextEquiv></pc:TextLine>
<pc:TextLine><pc:TextEquiv><pc:Unicode>«מן» «אלמדינה»</pc:Unicode></pc:TextEquiv></pc:TextLine>
<pc:TextEquiv><pc:Unicode>«וצל» «אלכתאב»
«מן» «אלמדינה»</pc:Unicode></pc:TextEquiv></pc:TextRegion></pc:Page></pc:PcGts>""",
}
ARABIC_MARK = re.compile("[\u064b-\u0652]")


def get_source(template):
    return re.sub("[«»]", "", template)


def get_expected(template, convert_word=READINGS.get):
    return re.sub("«(.*?)»", lambda word: convert_word(word[1]), template)


def convert_with(readings):
    """Return a stand-in for the model that converts only the words in `readings`."""
    return lambda text: re.sub("[א-ת]+", lambda word: readings.get(word[0], word[0]), text)


@pytest.fixture
def run_command(tmp_path, capsys):
    def run(name, content, *arguments, command="transliterate", status=0):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        assert main([command, str(tmp_path / name), *arguments]) == status
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("name", TEMPLATES)
def test_only_text_changes(run_command, name):
    assert run_command(name, get_source(TEMPLATES[name]), "--no-marks").out == get_expected(TEMPLATES[name])


@pytest.mark.parametrize("name", TEMPLATES)
def test_byte_order_mark_and_crlf_are_kept(run_command, name):
    template = "\ufeff" + TEMPLATES[name].replace("\n", "\r\n")
    assert run_command(name.upper(), get_source(template), "--no-marks").out == get_expected(template)


@pytest.mark.parametrize("name", TEMPLATES)
def test_diacritization_only_adds_marks(run_command, name):
    arabic = get_expected(TEMPLATES[name])
    diacritized = run_command(name, arabic, command="diacritize").out
    assert diacritized != arabic
    assert ARABIC_MARK.sub("", diacritized) == arabic


def test_json_offsets_refer_to_text_without_markup(run_command):
    result = json.loads(run_command("a.html", "וצל <b>אלכ</b>תאב", "--json").out)
    assert [word["source"] for word in result["words"]] == result["source"].split() == ["וצל", "אלכתאב"]


@pytest.mark.parametrize(
    ("format_name", "template"),
    [
        ("markdown", "«וצל»\n\n\t«קאל» «אלשיך»\n\n    «אטאל» «אללה»\n"),
        ("markdown", "text\n\n    print('וצל כתאבך')\n\n«וצל»"),
        ("markdown", "«אלשיך»` «אן» [...]`«ואב» «פי» «אלשיך»` «ען»"),
        ("markdown", "**«ג»**`«ואב» «אלשיך»` [`]«ואב» «אלשיך»` (`וצל`)"),
        ("markdown", "~~~\n«וצל» «כתאבך»\n"),
        ("markdown", "---\rtitle: וצל\r---\r«וצל»"),
        ("markdown", "---\n«קאל»: «וצל»\n---\n"),
        ("markdown", "«וצל» <margin «וקאל» «אלשיך»> «יא» <code> «מולאי» <script> «סידי»"),
        ("markdown", "[«וצל»](«כתאבך»/«כתאבה») [«יא»](«מולאי»)\n\n[«קאל»]: «אלשיך»\n\n[^א]: «וצל»"),
        ("markdown", "«וצל» <code>וצל</code> <!-- וצל --> HTTP://example.org/וצל <style>\n\n    וצל\n</style>«וצל»"),
        ("html", '<ul><li translate="no">שלום<li>«וצל»</ul><ul><li>«וצל»</li></ul>'),
        ("html", "<p translate=NO>שלום<div>«וצל»</div><dl><dt translate=no>שלום<dd>«וצל»</dl>"),
        ("html", "<table><tr translate=no><td>שלום<td>שלום<tr><td>«וצל»<td translate=no>שלום</table>«וצל»"),
        ("html", "<ul><li translate=no><ul><li>שלום</ul>שלום<li>«וצל»</ul>"),
        ("html", '<div translate="no">שלום <p translate="yes">«וצל»</p></div>'),
        ("html", "<p><code>שלום</p><p>«וצל» <code>שלום</code> <kbd>«וצל»<script/>«וצל»"),
        ("html", '<p title="a > וצל">«וצל» <a «וצל»'),
        ("xml", "<html><body><script/><p>«וצל»<![CDATA[ «וצל»]]></p><code>וצל</code></body></html>"),
        ("xml", "<p><choice>«וצל»<sic>«כתאבה»</sic><corr>«כתאבך»</corr></choice></p>"),
    ],
)
def test_prose_is_distinguished_from_code_and_markup(format_name, template):
    assert convert_content(get_source(template), format_name) == get_expected(template, map_letters)


@pytest.mark.parametrize(
    ("format_name", "content", "expected"),
    [
        ("html", "כתאבך<sup>א</sup> מולאי<sup><a>יב</a></sup>, <sup>(ג)</sup>קאל", ["כתאבך מולאי, קאל"]),
        ("html", "כת<sup>א</sup>ב כתאב<sup>ך</sup> <sup>אל</sup>שיך <sup>ו</sup>קאל", ["כתאב כתאבך אלשיך וקאל"]),
        ("html", "כת<sup>12</sup>אבך כתאבך<sup>מולאי</sup>", ["כתאבך כתאבך מולאי"]),
        ("html", 'מולאי<span style="vertical-align: super">א</span> קאל', ["מולאי קאל"]),
        ("html", "كتابك<sup>أ</sup> يا", ["كتابك يا"]),
        ("html", 'כתאב<sup>*</sup><i class="footnote">קאל</i> יא', ["כתאב* יא", "קאל"]),
        ("html", "וצל <del>כתאבה</del><ins>כתאבך</ins>", ["וצל כתאבך", "כתאבה"]),
        ("html", "<ruby>כת<rt>קאל</rt></ruby>א<x-letter>ב</x-letter>", ["כתאב", "קאל"]),
        ("markdown", "מולאי<sup>ב</sup> [אלכ](a.html)תאב ג\\'ואב &#x5de;ן", ["מולאי [אלכ]תאב ג'ואב מן"]),
        ("xml", '<p>מולאי<hi rend="superscript">ב</hi> יא</p>', ["מולאי יא"]),
        ("xml", "<p><del>עלי</del><add>אלי</add> <add>סידי</add><del>מולאי</del></p>", ["אלי סידי", "עלי", "מולאי"]),
        ("xml", "<p>אל<subst><del>מ</del><add>כ</add></subst>תאב</p>", ["אלכתאב", "אלמתאב"]),
        ("xml", "<p>כת<del>א</del>ב <del>עלי</del> <add>אלי</add></p>", ["כתאב עלי אלי"]),
        ("xml", "<p><app><lem>מן</lem><rdg>פי</rdg><rdg>אלי</rdg></app></p>", ["מן", "פי", "אלי"]),
        ("xml", '<p>אלמ-\n<lb break="no"/>דינה <w>אל<lb/>שיך</w><lb/>מן</p>', ["אלמדינה אלשיך מן"]),
        ("xml", "<r><a>אל<b>כ</b>תאב</a><a>מן</a></r>", ["אלכתאב מן"]),
        ("xml", '<!DOCTYPE p [<!ENTITY d "\'"><!ENTITY g "ג&d;">]><p>אל&g;ואב</p>', ["אלג'ואב"]),
        ("xml", '<!DOCTYPE p SYSTEM "p.dtd"><p>ג&rsquo;ואב&unknown;מן</p>', ["ג’ואב מן"]),
    ],
)
def test_word_boundaries_follow_markup(format_name, content, expected):
    assert read_words(content, format_name) == [text.split() for text in expected]


def test_deleted_letters_are_written_without_their_context():
    template = "<p>«אל»<del>«מ»</del><add>«כ»</add>«תאב»</p>"
    assert convert_content(get_source(template), "xml") == get_expected(template, map_letters)


@pytest.mark.parametrize(
    ("format_name", "content", "expected"),
    [
        ("html", "<p>וצל</p>", {}),
        ("html", "<title>דף</title><code>וצל מן</code><img alt=וצל>", {"the page title": 1, "code": 2, MARKUP: 1}),
        ("html", "<p translate=no>וצל מן</p>", {'elements with translate="no"': 2}),
        ("html", "וצל<sup>א</sup>", {"superscript note markers": 1}),
        ("markdown", "```\nוצל מן\n```\n`וצל` [a](/וצל)", {"code": 3, MARKUP: 1}),
        ("xml", "<TEI><teiHeader>וצל מן</teiHeader><!-- וצל --></TEI>", {"the TEI header": 2, MARKUP: 1}),
        ("xml", "<alto><Description>וצל</Description></alto>", {MARKUP: 1}),
    ],
)
def test_skipped_words_are_counted(format_name, content, expected):
    assert count_skipped_words(content, format_name) == expected


def test_skipped_words_are_reported_on_one_line(run_command):
    [line] = run_command("a.md", "וצל `מן אלשיך`").err.splitlines()
    assert "2 words left unconverted in code" in line


@pytest.mark.parametrize(
    ("format_name", "template"),
    [
        ("html", '<p lang="{jrb|ar}" dir={ltr|rtl}>«וצל»</p><p lang="en" dir="ltr">A letter</p>'),
        ("html", "<html lang='{he-IL|ar}'><p>«וצל» «אלכתאב» שלום</p><p{| lang=\"he-IL\"}>שלום</p></html>"),
        ("html", '<html lang="he"><p>שלום עליכם</p><p{| lang="ar"}>«וצל»</p></html>'),
        ("html", '<body lang="en" dir="ltr"><p>A letter</p><p{| dir="rtl" lang="ar"}>«וצל» «כתאב»</p></body>'),
        ("html", '<p lang="en">The letter begins with <i{| lang="ar"}>«וצל»</i></p>'),
        ("html", '<div lang="{jrb|ar}"><p lang="{jrb|ar}">«וצל» <span lang="he">שלום</span></p></div>'),
        ("html", '<p lang="ar-EG" dir="auto" style="color: red; direction: {ltr|rtl}">«וצל»</p>'),
        ("markdown", "---\nlang: {jrb|ar}\ndir: '{ltr|rtl}'\n---\n«וצל»"),
        ("xml", '<text xml:lang="{ar-Hebr|ar}"><p>«וצל» <foreign xml:lang="he">וצל</foreign></p></text>'),
        ("xml", '<TEI xml:lang="en"><teiHeader>Letter</teiHeader><text{| xml:lang="ar"}>«וצל» «כתאב»</text></TEI>'),
        ("xml", '<alto><TextLine LANG="{he|ar}"><String LANG="{heb|ar}" CONTENT="«וצל»"/></TextLine></alto>'),
        (
            "xml",
            '<PcGts><Page primaryLanguage="{Hebrew|Arabic}"><TextLine primaryScript="{Hebr - Hebrew|Arab - Arabic}" '
            'readingDirection="{left-to-right|right-to-left}"><TextEquiv><Unicode>«וצל»</Unicode></TextEquiv>'
            "</TextLine></Page></PcGts>",
        ),
    ],
)
def test_language_and_direction_describe_the_result(format_name, template):
    """`{a|b}` is `a` in the source and `b` in the result."""
    change = re.compile(r"\{(.*?)\|(.*?)\}")
    result = convert_content(get_source(change.sub(r"\1", template)), format_name, convert_with(READINGS))
    assert result == get_expected(change.sub(r"\2", template))


@pytest.mark.parametrize(
    ("content", "is_converted"),
    [
        ('<p lang="he">יד יצחק בן צבי</p>', False),
        ('<p>יד יצחק בן צבי</p><p lang="jrb"></p>', False),
        ("<p>יד יצחק בן צבי</p>", True),
        ('<p lang="jrb">יד יצחק בן צבי</p>', True),
        ('<p lang="he">יד וצל יצחק</p>', True),
        ('<p lang="he">יד יצ[ח]ק בן צבי</p>', True),
        ('<div lang="he"><p>וצל כתאב<p>יד יצחק בן צבי<p>מן אלמדינה</div>', True),
        ('<div lang="he"><p>וצל כתאב<p class="note">יד יצחק בן צבי<p>מן אלמדינה</div>', False),
        ('<p lang="he">יד קאל בראשית ברא אלהים את השמים</p>', True),
        ('<p lang="he">יד אלכתאב יצחק בן צבי</p>', True),
    ],
)
def test_passage_stays_hebrew_if_markup_and_model_agree(content, is_converted):
    convert_text = convert_with({**READINGS, "יד": "يد", "קאל": "قال"})
    assert ("يد" in convert_content(content, "html", convert_text)) == is_converted
    expected_counts = {} if is_converted else {"passages identified as Hebrew": 1}
    assert count_skipped_words(content, "html", convert_text) == expected_counts


def test_modern_hebrew_is_kept_beside_a_transcription(run_command):
    credit = 'יד יצחק בן-צבי; המכון למדעי היהדות ע"ש מנדל'
    result = run_command("a.html", f'<body lang="he"><p>{credit}</p><p>וצל אלכתאב מן אלמדינה</p>', "--no-marks").out
    assert credit in result
    assert "وصل الكتاب من المدينة" in result


@pytest.mark.parametrize(
    ("command", "text", "offset"),
    [("diacritize", "وصل &amp; كتاب الشيخ من دمشق", 11), ("transliterate", "כ'רג' &amp; כתאב אלשיך' מן דמשק", 13)],
)
def test_page_tags_follow_their_words(run_command, command, text, offset):
    length = len(text.split()[3])
    tags = f"readingOrder {{index:0;}} person {{offset:{offset}; length:{length};}}"
    tags += f" place {{length:4;offset:{offset + length + 4};}}"
    line = f'<TextLine custom="{tags}"><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>'
    result = run_command("a.xml", f"<PcGts><Page>{line}</Page></PcGts>", command=command).out
    new_text = re.search("<Unicode>(.*)</Unicode>", result)[1].replace("&amp;", "&")
    _, person_start, person_length, city_length, city_start = map(int, re.findall(r"\d+", result))
    assert new_text[person_start : person_start + person_length] == new_text.split()[3]
    assert new_text[city_start : city_start + city_length] == new_text.split()[5]
    assert ARABIC_MARK.sub("", new_text.split()[3]) == "الشيخ"


@pytest.mark.parametrize(
    ("format_name", "template", "expected"),
    [
        ("html", "<p>{}</p>", '&lt;b&gt;&amp;*"]]&gt;'),
        ("xml", "<p><![CDATA[{}]]></p>", '<b>&*"]]]]><![CDATA[>'),
        ("xml", '<alto><TextLine><String CONTENT="{}"/></TextLine></alto>', "&lt;b&gt;&amp;*&quot;]]&gt;"),
        ("markdown", "{}", '&#60;b>&#38;&#42;"]]>'),
    ],
)
def test_new_text_is_escaped(format_name, template, expected):
    result = convert_content(template.format("וצל"), format_name, convert_with({"וצל": '<b>&*"]]>'}))
    assert result == template.format(expected)


@pytest.mark.parametrize(
    ("name", "template", "declared", "encoding"),
    [
        ("a.xml", '<?xml version="1.0" encoding="{}"?><p>{}</p>', "windows-1255", "cp1255"),
        ("a.xml", "\ufeff<?xml version='1.0' encoding='{}'?><p>{}</p>", "UTF-16", "utf-16-be"),
        ("a.xhtml", '<?xml version="1.0" encoding="{}"?><html>{}</html>', "ISO-8859-8", "iso8859-8"),
        ("a.html", "<meta charset={}>{}", "windows-1255", "cp1255"),
        ("a.html", '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset={}">{}', "iso-8859-8-i", "iso8859-8"),
    ],
)
def test_declared_encoding_is_read_and_updated(run_command, name, template, declared, encoding):
    result = run_command(name, template.format(declared, "וצל").encode(encoding)).out
    assert result.lower() == template.format("utf-8", "وصل").lower()


def test_external_and_exponential_entities_are_not_expanded(tmp_path):
    private_file = tmp_path / "private.txt"
    private_file.write_text("private")
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    doctype = f'<!DOCTYPE p [<!ENTITY x SYSTEM "{private_file.as_uri()}"><!ENTITY e0 "ha">{entities}]>'
    assert convert_content(doctype + "<p>וצל&x; וצל&e12;</p>", "xml") == doctype + "<p>وصل&x; وصل&e12;</p>"


@pytest.mark.parametrize("markup", ["<a ", '<a b="', "<b>", "<div>", "</p>", "[", "](", "`", "&"])
@pytest.mark.parametrize("format_name", ["html", "markdown"])
def test_repeated_unclosed_markup_is_kept(format_name, markup):
    assert convert_content("וצל " + markup * 2000, format_name) == "وصل " + markup * 2000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "A letter", "no text in Hebrew script"),
        ("a.xml", "<p>וצל", "not well-formed"),
        ("a.xml", "<p>" * 100_000, "nested more than 256"),
        ("a.html", "<p><script>וצל", "never closes"),
        ("a.docx", "וצל", "not a complete"),
        ("a.odt", "וצל", "not a complete"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_invalid_file_gives_one_line_and_no_output(run_command, tmp_path, name, content, cause):
    output_path = tmp_path / "output" / name
    [line] = run_command(name, content, "-o", str(output_path), status=1).err.splitlines()
    assert name in line
    assert cause in line
    assert not output_path.exists()


@pytest.mark.parametrize("tag", ["hi", "note", "app"])
def test_maximum_depth_is_read(tag):
    template = f"<{tag}>" * 256 + "{}" + f"</{tag}>" * 256
    assert convert_content(template.format("וצל"), "xml") == template.format("وصل")


@pytest.mark.parametrize("format_name", ["html", "markdown"])
def test_empty_file_stays_empty(format_name):
    assert convert_content("", format_name) == ""


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.xml", '<p>«וצל» «אלכתאב» <foreign xml:lang="he">ואהבת לרעך כמוך אני יהוה</foreign>{} «מן» «אלמדינה»</p>'),
        ("a.html", "<p>«וצל» «אלכתאב» <b>ואהבת לרעך כמוך אני יהוה</b>{} «מן» «אלמדינה»</p>"),
        ("a.md", "«וצל» «אלכתאב» *ואהבת לרעך כמוך אני יהוה*{} «מן» «אלמדינה»"),
    ],
)
def test_citation_follows_a_marked_quotation(run_command, name, template):
    result = run_command(name, get_source(template.format("")), "--no-marks", "--citations").out
    assert result == get_expected(template.format(" (اللاويين ١٩: ١٨)"))


def test_restored_passage_keeps_its_citation():
    convert_text = convert_with({"יד": "يد", "כמוך": "כמוך (اللاويين ١٩: ١٨)"})
    result = convert_content('<p lang="he">יד יצחק ואהבת לרעך כמוך בן צבי</p>', "html", convert_text)
    assert result == '<p lang="he">יד יצחק ואהבת לרעך כמוך (اللاويين ١٩: ١٨) בן צבי</p>'


def test_article_joined_across_a_line_break_is_not_lost(run_command):
    result = run_command("a.xml", '<p>מן אל<lb/><foreign xml:lang="he">מדינה</foreign></p>', "--join-articles").out
    assert re.search("ال|אל", result)


def test_romanized_text_is_declared_left_to_right():
    template = '<p lang="{}" dir="{}">{}</p><p lang="he" dir="rtl">שלום</p>'
    result = convert_content(template.format("jrb", "rtl", "וצל"), "html", convert_with({"וצל": "waṣala"}))
    assert result == template.format("ar-Latn", "ltr", "waṣala")


def test_foreign_element_is_kept_after_a_preposition_spelled_like_the_article():
    template = '<p>{} <foreign xml:lang="he">יד</foreign></p>'
    result = convert_content(template.format("אל"), "xml", convert_with({"אל": "إلى", "יד": "يد"}))
    assert result == template.format("إلى")
