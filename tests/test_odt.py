import pytest
from markup_files import (
    ODT_NAMESPACES,
    build_archive,
    build_odt,
    convert_content,
    count_skipped_words,
    parse_part,
    read_parts,
    read_words,
)

from warraq.cli.main import main
from warraq.documents import read_documents

HEBREW_DEFAULTS = """<office:styles><style:default-style style:family="paragraph">
<style:paragraph-properties style:writing-mode="page"/><style:text-properties style:language-complex="he"/>
</style:default-style><style:style style:name="Body" style:family="paragraph"/></office:styles>
<office:automatic-styles><style:page-layout><style:page-layout-properties style:writing-mode="lr-tb"/>
</style:page-layout></office:automatic-styles>"""


def select_nodes(content, path):
    return parse_part(content, "content.xml").xpath(path, namespaces=ODT_NAMESPACES)


def test_only_text_changes(tmp_path):
    template = '<text:h>{}<text:s/>{}<text:span text:style-name="T1">{}</text:span><text:tab/>{}</text:h>'
    source = build_odt(template.format("וצל", "אלכ", "תאב", "מן אלמדינה"))
    (tmp_path / "a.odt").write_bytes(source)
    assert main(["transliterate", str(tmp_path / "a.odt"), "--no-marks", "-o", str(tmp_path / "b.odt")]) == 0
    parts = read_parts((tmp_path / "b.odt").read_bytes())
    assert template.format("وصل", "الك", "تاب", "من المدينة") in parts["content.xml"].decode()
    assert list(parts) == list(read_parts(source))
    assert parts["styles.xml"] == read_parts(source)["styles.xml"]


def test_nested_text_is_read_apart():
    note = "<text:note><text:note-citation>א</text:note-citation><text:note-body><text:p>קאל</text:p></text:note-body>"
    comment = "<office:annotation><text:p>יעני</text:p></office:annotation>"
    frame = "<draw:frame><draw:text-box><text:p>מן</text:p></draw:text-box><svg:desc>צורה</svg:desc></draw:frame>"
    deletion = "<text:tracked-changes><text:deletion><text:p>עלי</text:p></text:deletion></text:tracked-changes>"
    header = "<office:master-styles><style:header-left><text:p>וצל</text:p></style:header-left></office:master-styles>"
    content = build_odt(f"{deletion}<text:p>אל{note}</text:note>כ{comment}ת{frame}אב</text:p>", styles=header)
    assert read_words(content, "odt") == [["אלכתאב", "מן"], ["עלי"], ["קאל"], ["יעני"], ["וצל"]]
    [document] = read_documents(content, "odt")
    assert list(document.labels) == ["", "", "footnote", "comment", "header"]
    assert count_skipped_words(content, "odt") == {"note numbers, descriptions and metadata": 2}
    assert "وصل" in read_parts(convert_content(content, "odt"))["styles.xml"].decode()


def test_superscript_note_letter_is_not_part_of_a_word():
    style = '<style:style style:name="T1" style:family="text"><style:text-properties style:text-position="super 58%"/>'
    body = '<text:p>מולאי<text:span text:style-name="T1">א</text:span> קאל</text:p>'
    assert read_words(build_odt(body, style + "</style:style>"), "odt") == [["מולאי", "קאל"]]


@pytest.mark.parametrize("style_name", ["Body", "P1"])
def test_stated_language_and_direction_are_overridden(style_name):
    automatic_style = '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Body"/>'
    body = f'<text:p text:style-name="{style_name}">וצל recto מן<text:tab/>verso קאל</text:p><text:p>Recto</text:p>'
    result = convert_content(build_odt(body, automatic_style, HEBREW_DEFAULTS), "odt")
    assert select_nodes(result, "string(//text:p)") == "وصل recto منverso قال"

    [text_style] = select_nodes(result, "//style:style[*/@style:language-complex='ar']/@style:name")
    assert select_nodes(result, f"//text:span[@text:style-name='{text_style}']/text()") == ["وصل ", "من", "قال"]
    path = "//style:style[*/@style:writing-mode='rl-tb'][@style:parent-style-name='Body']/@style:name"
    assert select_nodes(result, "//text:p/@text:style-name") == select_nodes(result, path) != []


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"META-INF/manifest.xml": "<encryption-data/>"}, "password"),
        ({"content.xml": "<spreadsheet/>"}, "not an OpenDocument text"),
        ({"mimetype": ""}, "'content.xml' is missing"),
    ],
)
def test_invalid_file_is_rejected(parts, message):
    with pytest.raises(ValueError, match=message):
        convert_content(build_archive(parts), "odt")


def test_romanized_paragraph_is_left_to_right():
    content = build_odt("<text:p>וצל</text:p>", styles=HEBREW_DEFAULTS.replace("lr-tb", "rl-tb"))
    result = convert_content(content, "odt", lambda text: text.replace("וצל", "waṣala"))
    path = "//style:style[@style:name=//text:p/@text:style-name]/*/@style:writing-mode"
    assert select_nodes(result, path) == ["lr-tb"]
