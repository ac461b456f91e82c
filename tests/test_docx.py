import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from lxml import etree
from markup_files import (
    WORD_NAMESPACES,
    build_archive,
    build_docx,
    build_root,
    build_run,
    convert_content,
    count_skipped_words,
    parse_part,
    read_parts,
    read_words,
)

from warraq.cli.main import main
from warraq.documents import read_documents, zip_package

SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'
PARAGRAPH = f"<w:p>{build_run('וצל')}</w:p>"


def select_nodes(content, path):
    return parse_part(content, "word/document.xml").xpath(path, namespaces=WORD_NAMESPACES)


@pytest.fixture(scope="module")
def source_path(tmp_path_factory):
    document = docx.Document()
    paragraph = document.add_paragraph("וצל אלכ")
    paragraph.add_run("תאב").bold = True
    paragraph.add_run(" וכ")
    paragraph.add_run("'רג' מן אלמדינה").italic = True
    document.add_paragraph("Recto: כמא קאל בראשית ברא אלהים את השמים והדא\tדליל", style="Quote")
    document.add_table(1, 2).cell(0, 1).text = "קאל אלשיך"
    document.sections[0].header.paragraphs[0].text = "אלכתאב"
    notes = build_root("w:footnotes", WORD_NAMESPACES, f'<w:footnote w:id="2">{PARAGRAPH}</w:footnote>')
    notes_part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    document.part.relate_to(notes_part, RELATIONSHIP_TYPE.FOOTNOTES)
    path = tmp_path_factory.mktemp("docx") / "letter.DOCX"
    document.save(path)
    return path


@pytest.fixture(scope="module")
def output_path(source_path):
    path = source_path.with_name("output.docx")
    assert main(["transliterate", str(source_path), "--no-marks", "-o", str(path)]) == 0
    return path


def test_words_are_read_across_runs_and_keep_formatting(output_path):
    runs = [(run.text, run.bold, run.italic) for run in docx.Document(output_path).paragraphs[0].runs]
    assert runs == [("وصل الك", None, None), ("تاب", True, None), (" وخ", None, None), ("رج من المدينة", None, True)]


def test_only_arabic_runs_are_marked(output_path):
    first, second = docx.Document(output_path).paragraphs
    assert second.text == "Recto: كما قال בראשית ברא אלהים את השמים وهذا\tدليل"
    assert second.style.name == "Quote"
    marked = [run.text for run in second.runs if run.font.rtl and run.element.xpath("w:rPr/w:lang[@w:bidi='ar-SA']")]
    assert marked == ["كما قال ", "وهذا", "دليل"]
    assert [etree.QName(child).localname for child in first.runs[1].element.rPr] == ["b", "bCs", "rtl", "lang"]
    assert [bool(paragraph._p.xpath("w:pPr/w:bidi")) for paragraph in (first, second)] == [True, False]


def test_text_parts_are_converted_and_others_are_copied(source_path, output_path):
    document = docx.Document(output_path)
    assert document.tables[0].cell(0, 1).text == "قال الشيخ"
    assert document.sections[0].header.paragraphs[0].text == "الكتاب"
    before = read_parts(source_path.read_bytes())
    after = read_parts(output_path.read_bytes())
    assert ">وصل<" in after["word/footnotes.xml"].decode()
    assert list(before) == list(after)
    changed_names = {name for name in before if before[name] != after[name]}
    assert changed_names == {"word/document.xml", "word/footnotes.xml", "word/header1.xml"}


def test_diacritization_crosses_runs(output_path):
    diacritized_path = output_path.with_name("diacritized.docx")
    assert main(["diacritize", str(output_path), "-o", str(diacritized_path)]) == 0
    assert docx.Document(diacritized_path).paragraphs[0].runs[1].text.startswith("تَاب")


def test_other_output_extension_is_rejected(source_path, capsys):
    assert main(["transliterate", str(source_path), "-o", str(source_path.with_name("output.txt"))]) == 1
    assert "contradicts the content" in capsys.readouterr().err


def test_parts_are_found_through_relationships():
    [document] = read_documents(build_docx(PARAGRAPH, header=PARAGRAPH, endnotes=PARAGRAPH), "docx")
    assert list(document.labels) == ["", "header", "endnote"]


def test_strict_namespace_and_part_name_case_are_accepted():
    parts = read_parts(build_docx(PARAGRAPH))
    strict_namespace = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
    parts["Word/Document.xml"] = parts.pop("word/document.xml").replace(WORD_NAMESPACES["w"].encode(), strict_namespace)
    root = parse_part(convert_content(build_archive(parts), "docx"), "Word/Document.xml")
    assert "".join(root.itertext()) == "وصل"
    assert root.find(f".//{{{strict_namespace.decode()}}}rtl") is not None


def test_macros_are_copied():
    parts = {**read_parts(build_docx(PARAGRAPH)), "word/vbaProject.bin": bytes(range(256))}
    result = convert_content(build_archive(parts), "docm")
    assert select_nodes(result, "//w:t/text()") == ["وصل"]
    assert read_parts(result)["word/vbaProject.bin"] == bytes(range(256))


def test_equation_is_converted_without_run_properties():
    fraction = "<m:f><m:num><m:r><m:t>נצף</m:t></m:r></m:num><m:den><m:r><m:t>מאל</m:t></m:r></m:den></m:f>"
    content = build_docx(f"<w:p>{build_run('קאל')}<m:oMath>{fraction}</m:oMath></w:p>")
    assert read_words(content, "docx") == [["קאל", "נצף", "מאל"]]
    result = convert_content(content, "docx")
    assert [node.text for node in select_nodes(result, "//m:r/*")] == ["نصف", "مال"]


@pytest.mark.parametrize("properties", [SUPERSCRIPT, '<w:position w:val="8"/>', '<w:rStyle w:val="Derived"/>'])
def test_superscript_note_letter_is_not_part_of_a_word(properties):
    styles = f'<w:style w:styleId="Base"><w:rPr>{SUPERSCRIPT}</w:rPr></w:style>'
    styles += '<w:style w:styleId="Derived"><w:basedOn w:val="Base"/></w:style>'
    content = build_docx(f"<w:p>{build_run('מולאי')}{build_run('א', properties)}</w:p>", styles=styles)
    assert select_nodes(convert_content(content, "docx"), "//w:t/text()") == ["مولاي", "א"]
    assert count_skipped_words(content, "docx") == {"superscript note markers": 1}


def test_tracked_changes_are_read_as_whole_words():
    deletion = "".join(f"<w:del>{build_run(text, tag='delText')}</w:del>" for text in ("שי", "ך"))
    replaced = f"<w:p>{build_run('קאל אל')}{deletion}<w:ins>{build_run('חכים')}</w:ins></w:p>"
    moved = f"<w:p><w:moveFrom>{build_run('כתאבך')}</w:moveFrom>{build_run('יא')}</w:p>"
    content = build_docx(replaced + moved)
    assert read_words(content, "docx") == [["קאל", "אלחכים", "יא"], ["אלשיך", "כתאבך"]]
    assert select_nodes(convert_content(content, "docx"), "//w:delText/text()") == ["شي", "ك"]


def test_text_box_inside_a_split_run_is_converted():
    text_box = f"<w:pict><w:txbxContent>{PARAGRAPH}</w:txbxContent></w:pict>"
    result = convert_content(build_docx(f"<w:p><w:r><w:t>Recto מן</w:t>{text_box}</w:r></w:p>"), "docx")
    assert select_nodes(result, "//w:r[w:rPr/w:rtl]/w:t/text()") == ["من", "وصل"]


def test_stated_direction_and_language_are_corrected():
    run = build_run("וצל", '<w:rtl w:val="0"/><w:lang w:val="he-IL" w:bidi="he-IL"/>')
    content = build_docx(f'<w:p><w:pPr><w:bidi w:val="0"/><w:jc w:val="right"/></w:pPr>{run}</w:p>')
    # In a right-to-left paragraph, "left" is the right margin.
    assert select_nodes(convert_content(content, "docx"), "//@w:val | //@w:bidi") == ["left", "ar-SA", "ar-SA"]


def test_field_codes_and_charts_are_reported():
    content = build_docx(f"<w:p>{build_run('XE וצל', tag='instrText')}</w:p>", chart="<w:t>מן אלשיך</w:t>")
    assert count_skipped_words(content, "docx") == {"field codes": 1, "charts and diagrams": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_docx(PARAGRAPH)[:-100], "is not a complete"),
        (build_docx("<w:p>"), "word/document.xml"),
        (build_docx("<w:altChunk/>"), "save it again"),
        (build_archive({"a.txt": ""}), "is not a Word file"),
        (build_archive({**read_parts(build_docx("")), "word/document.xml": "<workbook/>"}), "is not a Word file"),
    ],
    ids=["truncated", "malformed", "unmerged", "archive", "workbook"],
)
def test_invalid_file_is_rejected(content, message):
    with pytest.raises(ValueError, match=message):
        convert_content(content, "docx")


@pytest.mark.parametrize("limit_name", ["MAX_MARKUP_MB", "MAX_UNPACKED_MB"])
def test_size_limit_is_enforced(monkeypatch, limit_name):
    monkeypatch.setattr(zip_package, limit_name, 1)
    with pytest.raises(ValueError, match="unpacks to more than 1 MB"):
        convert_content(build_docx(" " * 10**6), "docx")


def test_brackets_stay_with_the_script_that_they_enclose():
    result = convert_content(build_docx(f"<w:p>{build_run('וצל (recto) מן')}</w:p>"), "docx")
    assert select_nodes(result, "//w:t/text()") == ["وصل ", "(recto) ", "من"]


@pytest.mark.parametrize(("style_direction", "expected_alignment"), [("1", "right"), ("0", "left")])
def test_aligned_paragraph_stays_on_its_side(style_direction, expected_alignment):
    styles = f'<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:pPr><w:bidi w:val="{style_direction}"/>'
    body = f'<w:p><w:pPr><w:jc w:val="right"/></w:pPr>{build_run("וצל")}</w:p>'
    result = convert_content(build_docx(body, styles=styles + "</w:pPr></w:style>"), "docx")
    assert select_nodes(result, "//w:jc/@w:val") == [expected_alignment]
    assert len(select_nodes(result, "//w:pPr/w:bidi")) == (style_direction == "0")


def test_romanized_paragraph_is_left_to_right():
    content = build_docx(f"<w:p><w:pPr><w:bidi/></w:pPr>{build_run('וצל', '<w:rtl/>')}</w:p>")
    result = convert_content(content, "docx", lambda text: text.replace("וצל", "waṣala"))
    assert select_nodes(result, "//w:bidi/@w:val | //w:rtl/@w:val") == ["0", "0"]
