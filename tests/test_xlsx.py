"""Excel workbooks, written and read back with openpyxl."""

import re
from io import BytesIO
from itertools import pairwise
from random import Random
from zipfile import ZipFile

import openpyxl
import pytest
from document_helpers import convert, map_letters
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

import warraq
from warraq.cli.main import main
from warraq.documents import read_documents, workbook
from warraq.documents.conversion import extract_texts
from warraq.documents.records import read_records

SHEET_PART = "xl/worksheets/sheet1.xml"


def create_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def serialize(book):
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def load(content, **options):
    return openpyxl.load_workbook(BytesIO(content), **options)


def read_values(content):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in load(content)}


def read_parts(content):
    archive = ZipFile(BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def write_parts(parts):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def replace_in_sheet(content, pattern, replacement):
    parts = read_parts(content)
    return write_parts(parts | {SHEET_PART: re.sub(pattern, replacement, parts[SHEET_PART])})


def share_strings(content):
    """Move the strings that openpyxl writes inline to a shared table, where Excel keeps them."""
    indices = {}
    content = replace_in_sheet(
        content,
        rb't="inlineStr"><is>(.*?)</is>',
        lambda match: b't="s"><v>%d</v>' % indices.setdefault(match[1], len(indices)),
    )
    parts = read_parts(content)
    items = b"".join(b"<si>%s</si>" % string for string in indices)
    parts["xl/sharedStrings.xml"] = b'<sst xmlns="%s">%s</sst>' % (SHEET_MAIN_NS.encode(), items)
    link = f'<Relationship Id="strings" Type="{REL_NS}/sharedStrings" Target="sharedStrings.xml"/>'
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    for name, element in (("xl/_rels/workbook.xml.rels", link), ("[Content_Types].xml", override)):
        parts[name] = parts[name].replace(b"</", element.encode() + b"</", 1)
    return write_parts(parts)


def test_only_the_selected_cells_change():
    rows = [["note", "text"], ["וצל", "וצל"], [1.5, '=A2&"מן"'], [None, 7]]
    book = create_workbook(letters=rows, other=[["וצל מן"]])
    book["letters"]["B2"].font = Font(bold=True)
    book["letters"]["B2"].comment = Comment("כתאב", "editor")
    source = serialize(book)
    output, counts = convert(source, "xlsx")

    rows[1][1] = "وصل"
    assert read_values(output) == {"letters": rows, "other": [["וצל מן"]]}
    assert load(output)["letters"]["B2"].font.bold
    source_parts = read_parts(source)
    assert [name for name, part in read_parts(output).items() if part != source_parts[name]] == [SHEET_PART]
    assert counts == {
        "column 'note' (not selected)": 1,
        "sheet 'other' (not selected)": 2,
        "comments and text boxes": 1,
    }


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({}, ["وصل", "وصل"]),
        ({"fields": ["b"]}, ["וצל", "وصل"]),
        ({"fields": ["1"]}, ["وصل", "וצל"]),
        ({"fields": ["1"], "sheets": ["Second"]}, ["וצל", "وصل"]),
    ],
)
def test_sheets_are_selected_by_column_or_name(selection, expected):
    source = serialize(create_workbook(first=[["a"], ["וצל"]], second=[["b"], ["וצל"]]))
    assert [rows[1][0] for rows in read_values(convert(source, "xlsx", **selection)[0]).values()] == expected


def test_added_column_is_text_and_joins_the_excel_table():
    book = create_workbook(data=[["A title"], ["text", "id"], ["x", 1], [None, 2], ["מן", 3]])
    sheet = book["data"]
    sheet["A3"].value = "=וצל"
    sheet["A3"].data_type = "s"
    sheet["C5"].font = sheet["E5"].font = Font(italic=True)
    sheet.add_table(Table(displayName="letters", ref="A2:B5"))
    sheet = load(convert(serialize(book), "xlsx", new_column="arabic")[0])["data"]

    assert [cell.value for cell in sheet["C"]] == [None, "arabic", "=وصل", None, "من"]
    assert (sheet["A3"].value, sheet["C3"].data_type) == ("=וצל", "s")
    table = sheet.tables["letters"]
    assert (table.ref, table.autoFilter.ref, table.column_names) == ("A2:C5", "A2:C5", ["text", "id", "arabic"])


def test_shared_string_stays_in_the_cells_that_are_not_selected():
    source = share_strings(serialize(create_workbook(data=[["text", "note"], ["וצל", "וצל"]])))
    assert read_parts(source)["xl/sharedStrings.xml"].count(b"<si>") == 3
    # Cell references are optional.
    source = replace_in_sheet(source, rb' r="[A-Z]?[0-9]"', b"")
    assert read_values(convert(source, "xlsx")[0])["data"][1] == ["وصل", "וצל"]
    assert read_values(convert(source, "xlsx", new_column="arabic")[0])["data"][1] == ["וצל", "וצל", "وصل"]


def test_header_of_an_excel_table_is_never_converted():
    book = create_workbook(data=[["וצל"], ["מן"]])
    book["data"].add_table(Table(displayName="words", ref="A1:A2"))
    assert read_values(convert(serialize(book), "xlsx")[0]) == {"data": [["וצל"], ["من"]]}


def test_random_formatting_changes_no_text():
    random = Random(0)
    text = "וצל כתאבך יא מולאי"
    rows = []
    for _ in range(30):
        offsets = [0, *sorted(random.sample(range(1, len(text)), 4)), len(text)]
        runs = [text[start:end] for start, end in pairwise(offsets)]
        rows.append([CellRichText([TextBlock(InlineFont(sz=8 + index), run) for index, run in enumerate(runs)])])
    source = serialize(create_workbook(data=rows))

    assert list(extract_texts(read_documents(source, "xlsx"))) == [text] * len(rows)
    for [before], [after] in zip(rows, load(convert(source, "xlsx")[0], rich_text=True)["data"].values, strict=True):
        assert [(run.font.sz, run.text) for run in after] == [(run.font.sz, map_letters(run.text)) for run in before]


def test_superscript_note_is_not_read_as_part_of_its_word():
    cell = CellRichText(["וצל", TextBlock(InlineFont(vertAlign="superscript"), "א")])
    [text] = extract_texts(read_documents(serialize(create_workbook(data=[[cell]])), "xlsx"))
    assert text.split() == ["וצל", "א"]


def test_invalid_workbook_is_rejected(monkeypatch):
    source = serialize(create_workbook(data=[["text"], ["וצל"]]))
    for content, selection, message in [
        (source[:-100], {}, "not a complete"),
        (replace_in_sheet(source, b'r="A2"', b'r="2A"'), {}, "invalid cell reference"),
        (source, {"fields": ["ja"]}, "no column 'ja'"),
        (source, {"sheets": ["letters"]}, "no sheet 'letters'"),
    ]:
        with pytest.raises(ValueError, match=message):
            convert(content, "xlsx", **selection)
    monkeypatch.setattr(workbook, "MAX_CELL_COUNT", 1)
    with pytest.raises(ValueError, match="more than 1 cells"):
        convert(source, "xlsx")


def test_workbook_serves_the_command_glossaries_and_records(tmp_path):
    path = tmp_path / "pairs.xlsx"
    create_workbook(data=[["Judeo-Arabic", "Arabic"], ["עלי", "عليّ"]]).save(path)
    assert read_records(path, [("judeo_arabic", "arabic")]) == [{"judeo_arabic": "עלי", "arabic": "عليّ"}]
    assert warraq.transliterate("עלי", glossary=path) == "عليّ"
    output_path = tmp_path / "out.xlsx"
    assert main(["transliterate", str(path), "--column", "1", "--glossary", str(path), "-o", str(output_path)]) == 0
    assert read_values(output_path.read_bytes())["data"][1] == ["عليّ", "عليّ"]
