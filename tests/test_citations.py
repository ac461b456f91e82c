import numpy as np
import pytest
from conftest import load_cases

import warraq
from warraq.bible import notes
from warraq.bible.books import Verse
from warraq.bible.index import INDEX_PATH, load_index
from warraq.modeling.text_letters import MARKS

# Isaiah 2:4 and Micah 4:3 both have these words.
SHARED_PHRASE = "וחניתותיהם למזמרות לא"
ISAIAH = "לכו ונלכה באור יי"
MICAH = "וישבו איש תחת גפנו ותחת תאנתו ואין מחריד"


def get_references(text):
    return [citation["reference"] for citation in warraq.find_citations(text)]


def get_verse_id(osis_id):
    index = load_index()
    return next(row for row in range(len(index.verses)) if index.get_verse(row).osis_id == osis_id)


@pytest.mark.parametrize("case", load_cases("citation_cases.jsonl"))
def test_quotation_is_found_with_its_offsets(case):
    before, quotation, after = case["text"].replace("»", "«").split("«")
    [citation] = warraq.find_citations(before + quotation + after)
    assert citation["reference"] == case["reference"]
    assert (citation["start"], citation["end"]) == (len(before), len(before + quotation))
    assert 0.5 < citation["score"] <= 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Recto 12",
        "ואהבת לרעך",
        "וצל כתאבך יא מולאי אטאל אללה בקאך ופהמת מא דכרתה מן אמר אלכתב",
        "וקאלוא מאימתי קורין את שמע בערבית משעה שהכהנים נכנסים לאכול בתרומתן",
        "סלם עלי יעקב בן יצחק ועלי אכיה",
    ],
)
def test_other_text_has_no_citation(text):
    assert warraq.find_citations(text) == []


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (f"קאל {ISAIAH} תם קאל {{}} פאפהם", "Isa.2.4"),
        (f"קאל {MICAH} תם קאל {{}} פאפהם", "Mic.4.3"),
        (f"קאל {{}} תם קאל {MICAH} פאפהם", "Mic.4.3"),
        ("וקאל ישעיה {} פאפהם", "Isa.2.4"),
        ("וקאל מיכה {} פאפהם", "Mic.4.3"),
    ],
)
def test_context_selects_among_verses_with_the_same_words(template, expected):
    assert expected in get_references(template.format(SHARED_PHRASE))


def test_recurring_phrase_has_low_score_and_is_cited_as_example():
    text = "קאל וידבר יי אל משה לאמר פאפהם"
    [citation] = warraq.find_citations(text)
    assert citation["score"] < 0.5
    assert notes.annotate_quotations(text)[0].note.startswith(" (مثلاً: ")


def test_consecutive_verses_have_a_citation_each_and_one_note():
    text = "שמע ישראל יי אלהינו יי אחד ואהבת את יי אלהיך בכל לבבך ובכל נפשך ובכל מאדך"
    assert get_references(text) == ["Deut.6.4", "Deut.6.5"]
    assert notes.annotate_quotations(text) == [(0, len(text), " (التثنية ٦: ٤-٥)")]
    assert notes.NOTE.fullmatch(" (التثنية ٦: ٤-٥)")


def test_find_citations_rejects_other_types():
    with pytest.raises(TypeError, match="got list"):
        warraq.find_citations([ISAIAH])


def test_index_is_small_and_holds_only_numbers():
    assert INDEX_PATH.stat().st_size < 3_000_000
    with np.load(INDEX_PATH) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"u", "b"}


@pytest.mark.parametrize(
    ("osis_id", "expected"),
    [
        ("Lev.19.18", [19, 18, 19, 18]),
        ("Gen.32.1", [31, 55, 31, 55]),
        ("Mal.3.23", [4, 5, 4, 5]),
        ("Ps.51.12", [51, 10, 51, 10]),
        ("Exod.20.13", [20, 13, 20, 16]),
        ("Deut.5.18", [5, 21, 5, 21]),
        ("Isa.63.19", [63, 19, 64, 1]),
    ],
)
def test_verse_numbers_map_to_van_dyck(osis_id, expected):
    assert load_index().van_dyck_ranges[get_verse_id(osis_id)].tolist() == expected


def test_psalm_title_is_separated_where_hebrew_counts_it_as_a_verse(monkeypatch):
    psalms = load_index().get_verse(get_verse_id("Ps.3.1")).book_index
    verses = {Verse(psalms, 3, 1): "title; body", Verse(psalms, 23, 1): "title; body"}
    monkeypatch.setattr(notes, "load_translation", lambda: verses)
    translations = [notes.translate_verse(load_index(), get_verse_id(f"Ps.{key}")) for key in ("3.1", "3.2", "23.1")]
    assert translations == ["title.", "body", "title. body"]


def test_missing_translation_names_what_is_needed(monkeypatch, tmp_path):
    monkeypatch.setenv("WARRAQ_CORPORA", str(tmp_path))
    notes.load_translation.cache_clear()
    with pytest.raises(OSError, match=r"requires the Van Dyck Bible.*network.*WARRAQ_CORPORA"):
        warraq.transliterate("קאל", translate_quotations=True)


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("quotation", "reference", "translation"),
    [
        ("לב טהור ברא לי אלהים", "المزامير ٥١: ١٢", "قلبا نقيا اخلق"),
        ("הנה אנכי שלח לכם את אליה", "ملاخي ٣: ٢٣", "إيليا النبي"),
        ("מזבח אדמה תעשה לי", "الخروج ٢٠: ٢١", "مذبحا من تراب"),
    ],
)
def test_translation_follows_the_reference(quotation, reference, translation):
    text = warraq.transliterate(f"קאל {quotation}.", translate_quotations=True, marks=False)
    [note] = notes.NOTE.findall(text)
    assert text == f"قال {quotation}{note}."
    assert note.startswith(f" ({reference}) [ترجمة فان دايك: ")
    assert translation in note
    assert set(MARKS).isdisjoint(note)
