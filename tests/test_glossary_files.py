"""Glossary files, as people and spreadsheets save them."""

import pytest

from warraq.documents.glossaries import load_glossary, parse_glossary
from warraq.modeling.decoding_glossary import apply_reading, get_lookup_spans
from warraq.modeling.decoding_glossary_files import extract_glossary_rows, parse_delimited_rows

ENTRIES = [("עלי", "عليّ"), ("מן", "من")]
BODY = "עלי,عليّ\nמן,من\n"


@pytest.mark.parametrize(
    "content",
    [
        BODY.encode(),
        BODY.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        f"sep=,\n{BODY}".encode("utf-8-sig"),
        f"מילה,קריאה\n{BODY}".encode(),
        f"كلمة,قراءة\n{BODY}".encode(),
        f"الأصل,المقابل\n{BODY}".encode(),
        f"רשימת שמות\n\nהמקור,reading\n{BODY}".encode(),
        "id,word,reading\n1,עלי,عليّ\n2,מן,من\n".encode(),
        'עלי;عليّ;"a note\non two lines"\n# a "comment\nמן\tمن'.encode(),
        'עלי,عليّ,"\nמן,من,"\n'.encode(),
    ],
    ids=range(10),
)
def test_file_variants_give_the_same_entries(content):
    assert parse_glossary(content, "names.csv").rows == ENTRIES


@pytest.mark.parametrize("entry", [("מילה", "מילה"), ("ר'", "רבי"), ("כלמה", "كلمة"), ("كلمة", "كَلِمَة")])
def test_first_entry_is_not_taken_for_a_header(entry):
    assert parse_glossary(f"{','.join(entry)}\n{BODY}".encode(), "names.csv").rows == [entry, *ENTRIES]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,reading\nעלי,????".encode(), "line 2: .* was lost"),
        (b"word,reading\n???,????", "line 2: .* was lost"),
        ("עלי,عل\ufffd".encode(), "line 1: .* was lost"),
        ("עלי,#NAME?".encode(), "line 1: .* was lost"),
        ("עלי,עלי".encode("cp1255"), "save it as UTF-8"),
        (f"עלי\n{BODY}".encode(), "line 1: it needs two columns"),
    ],
    ids=range(6),
)
def test_damaged_file_is_rejected(content, message):
    with pytest.raises(ValueError, match=f"names.csv: .*{message}"):
        parse_glossary(content, "names.csv")


def test_file_is_read_once_until_it_changes(tmp_path):
    path = tmp_path / "names.csv"
    path.write_bytes(BODY.encode())
    assert load_glossary(path) is load_glossary(str(path))
    path.write_bytes("עלי,على".encode())
    assert load_glossary(path).rows == [("עלי", "على")]


def test_new_entries_replace_old_ones_in_a_copy():
    glossary = load_glossary(dict(ENTRIES))
    assert glossary.with_entries({"ע[ל]י": "على"}).find_readings(["עלי", "מן"]) == {0: "على", 1: "من"}
    assert glossary.rows == ENTRIES


def test_reading_carries_a_dagger_alif():
    assert apply_reading("ه[ذ]ا", "هٰذَا") == "هٰ[ذَ]ا"
    assert apply_reading("هذا", "هَٰذَا") == "هَٰذَا"


def test_lookup_spans_go_from_the_whole_word_to_its_bare_noun():
    word = "אל כתאב'"
    assert [word[start:end] for start, end in get_lookup_spans(word)] == [word, "כתאב'", "כתאב"]


@pytest.mark.parametrize("content", ['עלי,عليّ,"note\nכל,كل,note"\n', 'עלי,"عليّ\nכל,كل\n', 'עלי,عليّ,"a\nb"\nכל,كل\n'])
def test_unclosed_quotation_does_not_hide_entries(content):
    rows = extract_glossary_rows(parse_delimited_rows(content.encode()))
    assert [row[:2] for row in rows] == [("עלי", "عليّ"), ("כל", "كل")]
