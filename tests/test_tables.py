"""CSV and TSV: parsing, headers, added columns and records."""

import csv
from io import StringIO
from random import Random

import pytest
from document_helpers import convert, expand_template, map_letters

from warraq.documents.records import read_records
from warraq.modeling.utils_tables import parse_table

PAIR_COLUMNS = [("judeo_arabic", "arabic")]
TEMPLATES = {
    "quoting": ("csv", 'id,text\nוצל,"«וצל», ""«כתאב»""\n«מן»"\n\n,\n"2",«וצל»\n3'),
    "title and semicolons": ("csv", "A title, above\n\nid;Text\nוצל;«וצל», «כתאב», «מן»\n2;«וצל», «מן», «מן»\n"),
    "title as wide as the table": ("csv", "Exported,2024\n\nid,text\nוצל,«וצל»\n"),
    "declared delimiter": ("csv", "\ufeffsep=|\r\nid|text\r\nוצל|«וצל», «מן»\r\n"),
    "spaces around quotes": ("csv", 'id, text, note\n1, "«וצל», «כתאב»" , מן\n'),
    "one column with commas": ("csv", "text\n«וצל», «כתאב»\n«מן», «מן»\n"),
    "quotation in a cell": ("csv", 'id,text\n1,"«וצל»" «כתאב»\n2,«מן»\n'),
    "trailing delimiter": ("csv", "id,text\n1,«וצל»,\n2,«מן»\n"),
    "carriage returns": ("csv", "id,text\rוצל,«וצל»\r"),
    "data cell called text": ("csv", "content,kind\n«וצל»,letter\n«מן»,text\n"),
    "no header": ("csv", "1,«וצל»,«מן»\n2,«כתאב»,«מן»\n"),
    "word list": ("csv", "«וצל»\n«וצל כתאבך יא מולאי ואלשיך»\n"),
    "header above numbers": ("csv", "שורה,כתאב\n1,«וצל»\n"),
    "header above shelfmarks": ("csv", "סימן,כתאב\nT-S 13J1,«וצל»\nENA 2727,«מן»\n"),
    "header of usual labels": ("csv", "הטקסט,הערות\n«וצל»,«מן»\n"),
    "Hebrew title and header": ("csv", "מכתבים מן הגניזה,\nמספר,כתאב\n1,«וצל»\n"),
    "file names": ("csv", "1,«וצל»,כתאב 1.JPG\n"),
    "ditto marks": ("tsv", 'id\ttext\tnote\n1\t«וצל»\t"\n2\t«מן»\t"\n3\t«כתאב»\tx\n'),
    "ditto marks in CSV": ("csv", 'id,place,text\n1,",«וצל»\n2,x,«מן»\n3,",«כתאב»\n4,",«מן»'),
    "adjacent ditto marks": ("tsv", 'a\tb\ttext\n"\t"\t«וצל»\n'),
    "quotation across rows": ("tsv", 'id\ttext\nוצל\t"«וצל»\nוצל\t«מן»\nוצל\t«כתאב»"\n'),
    "commas in a TSV file": ("tsv", "id,text\nוצל,«וצל»\n"),
    "quoted line break": ("tsv", 'id\ttext\tnote\n1\t"«וצל»\n«מן»"\tוצל\n'),
}


@pytest.mark.parametrize(("format_name", "template"), TEMPLATES.values(), ids=TEMPLATES)
def test_only_selected_cells_change(format_name, template):
    source, expected = expand_template(template)
    assert convert(source, format_name)[0] == expected


@pytest.mark.parametrize(
    ("template", "selection"),
    [
        ("a;b;c\n«וצל»;וצל;«וצל»", {"fields": ["c", "A"]}),
        ("a,b,c\n«וצל»,וצל,«וצל»", {"fields": ["c", "1"]}),
        ("id,\u200fFull  Text \nוצל,«וצל»", {"fields": ["full_text"]}),
        ("id,1204\nוצל,«וצל»", {"fields": ["1204"]}),
        ("מספר,כתאב\n1,«וצל»", {"fields": ["2"]}),
        ("וצל,«וצל»\nמן,«מן»", {"fields": ["2"]}),
        ("וצל,וצל\nמן,«מן»", {"fields": ["2"], "has_header": True}),
        ("«מקור»,«וצל»\n1,«מן»", {"has_header": False}),
    ],
)
def test_columns_are_selected_by_name_or_number(template, selection):
    source, expected = expand_template(template)
    assert convert(source, "csv", **selection)[0] == expected


def test_unconverted_words_are_counted_by_reason():
    _, counts = convert("כתאב\n\ntext,note,שם\nוצל,מן אלשיך,\n", "csv")
    assert counts == {"the rows above the header": 1, "the header row": 1, "column 'note' (not selected)": 2}


def test_added_column_follows_its_row_and_is_never_a_formula():
    output, _ = convert('text\tnote\n=וצל\t"\n- מן\t"\nוצל\n', "tsv", new_column="arabic")
    assert output == "text\tnote\tarabic\n=וצל\t\"\t'=وصل\n- מן\t\"\t'- من\nוצל\t\tوصل\n"


@pytest.mark.parametrize(
    ("source", "selection", "message"),
    [
        ("id,text\n1,וצל, מן\n2,וצל\n", {}, "line 2 has 3 cells, but the table has 2"),
        ('id,text\n1,"a\nb"\n2,וצל, מן\n', {}, "line 4 has 3 cells"),
        ("1,וצל\n2,וצל, מן\n3,מן\n", {"fields": ["2"]}, "line 2 has 3 cells"),
        ('text\n"וצל ""מן', {}, "line 2 is truncated"),
        ("id,he\n1,וצל", {"fields": ["ja"]}, "no column 'ja'; its columns are 'id', 'he'"),
        ("id,he\n1,וצל", {"fields": ["3"]}, "no column '3'"),
        ("id,he\n1,וצל", {"new_column": "ar"}, "exactly one --column"),
        ("1,וצל", {"fields": ["2"], "new_column": "ar"}, "needs a header row"),
        ("text,AR\nוצל,", {"new_column": "ar"}, "already has a column 'ar'"),
    ],
)
def test_invalid_table_is_rejected(source, selection, message):
    with pytest.raises(ValueError, match=message):
        convert(source, "csv", **selection)


@pytest.mark.parametrize(("format_name", "delimiter"), [("csv", ","), ("csv", ";"), ("csv", "\t"), ("tsv", "\t")])
def test_random_tables_from_the_csv_module_round_trip(format_name, delimiter):
    random = Random(0)

    def write_rows(rows, **dialect):
        file = StringIO()
        csv.writer(file, delimiter=delimiter, **dialect).writerows(rows)
        return file.getvalue()

    for _ in range(100):
        tokens = ["וצל", "כתאב", " ", ",", ";", '"', "\n", "\r\n", "1"]
        rows = [["".join(random.choices(tokens, k=random.randrange(6))) for _ in range(3)] for _ in range(5)]
        # A cell that starts or ends with the delimiter can be indistinguishable from two ditto marks.
        rows = [[cell.strip(f"{delimiter} ") for cell in row] for row in rows]
        dialect = {"quoting": random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])}
        source = write_rows([["id", "text", "note"], *rows], **dialect)
        expected_rows = [[first, map_letters(text), last] for first, text, last in rows]
        assert convert(source, format_name)[0] == write_rows([["id", "text", "note"], *expected_rows], **dialect)
        extended = StringIO(convert(source, format_name, new_column="new")[0], newline="")
        # The formula guard precedes a cell that starts with a carriage return.
        extended_rows = [[*row[:-1], row[-1].removeprefix("'")] for row in csv.reader(extended, delimiter=delimiter)]
        assert extended_rows[1:] == [[*row, map_letters(row[1])] for row in rows]


def test_parsing_random_text_loses_no_character():
    random = Random(0)
    for _ in range(500):
        text = "".join(random.choices('a,;\t"" \r\n', k=random.randrange(30)))
        table = parse_table(text, strict=False)
        assert "".join(table.delimiter.join(row.raw_cells) + row.line_end for row in table.rows) == text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pairs[1].csv", "judeo_arabic,arabic\nוצל,وصل\nמן,من\n".encode()),
        ("a.CSV", "Pairs\n\nJudeo-Arabic;ARABIC\r\nוצל;وصل\r\n;\r\nמן;من\r\n".encode("utf-8-sig")),
        ("a.txt", "judeo_arabic\tarabic\nוצל\tوصل\nמן\tمن\n".encode("utf-16")),
        ("a.tsv", 'judeo_arabic\tarabic\tnote\nוצל\tوصل\t"\nמן\tمن\t"\n'.encode()),
        ("a.jsonl", '{"judeo_arabic": "וצל", "arabic": "وصل"}\n\n{"judeo_arabic": "מן", "arabic": "من"}'.encode()),
        ("a.json", '[{"judeo_arabic": "וצל", "arabic": "وصل"}, {"judeo_arabic": "מן", "arabic": "من"}]'.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_records_are_read_from_every_format(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    records = read_records(tmp_path / name, PAIR_COLUMNS)
    assert [(record["judeo_arabic"], record["arabic"]) for record in records] == [("וצל", "وصل"), ("מן", "من")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "", "no records"),
        ("a.csv", "judeo_arabic,arabic\n", "no records"),
        ("a.csv", "a,b\n1,2", "needs the columns 'judeo_arabic' and 'arabic'; its columns are 'a', 'b'"),
        ("a.csv", "judeo_arabic,arabic\na,b,c", "line 2 has 3 cells"),
        ("a.jsonl", '{"arabic": ""}\n{"ara', "line 2 is not valid JSON"),
        ("a.json", "[1]", "record 1 must be a JSON object"),
    ],
)
def test_invalid_records_are_rejected(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_records(tmp_path / name, PAIR_COLUMNS)
