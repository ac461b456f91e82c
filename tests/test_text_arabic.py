import pytest

from warraq.modeling.text_arabic import (
    ARABIC_WORD,
    add_marks,
    extract_gap_features,
    is_fully_vocalised,
    normalize_arabic_word,
    render_spelling,
)
from warraq.modeling.text_chunks import split_word_chunks
from warraq.modeling.text_letters import FATHATAN, SHADDA

FATHA = "\N{ARABIC FATHA}"
KASRA = "\N{ARABIC KASRA}"


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("الك[تـــا]ب", "الكتاب"),
        ("\u06a9تاب\u06cc", "كتابي"),
        ("قرا\u0654", "قرأ"),
        ("ا\u0653خر", "آخر"),
        ("\u0671بن", "ابن"),
        ("\ufefb" + FATHA, f"ل{FATHA}ا"),
        ("\ufedb\ufe98\ufe90", "كتب"),
        ("ه\u0670ذا", f"ه{FATHA}ذا"),
        (f"عل{FATHA}{SHADDA}م", f"عل{SHADDA}{FATHA}م"),
        (f"أيضا{FATHATAN}{FATHATAN}", f"أيض{FATHATAN}ا"),
        (f"إلا{SHADDA}", f"إل{SHADDA}ا"),
        (f"الا{FATHA}رض", f"الا{FATHA}رض"),
    ],
)
def test_word_is_normalized(word, expected):
    assert ARABIC_WORD.fullmatch(word)
    assert render_spelling(normalize_arabic_word(word)) == expected


@pytest.mark.parametrize(
    ("word", "vocalised", "expected"),
    [
        ("ك[تـا]ب", f"ك{KASRA}ت{FATHA}اب", f"ك{KASRA}[ت{FATHA}ـا]ب"),
        (f"عل{FATHA}م", f"عل{SHADDA}{FATHA}م", f"عل{SHADDA}{FATHA}م"),
        (f"جدا{FATHATAN}", f"جد{SHADDA}{FATHATAN}ا", f"جد{SHADDA}ا{FATHATAN}"),
        ("ا\u0654ن", f"أ{FATHA}ن", f"ا\u0654{FATHA}ن"),
        ("\ufefb", f"ل{FATHA}ا", "\ufefb" + FATHA),
    ],
)
def test_only_missing_marks_are_inserted(word, vocalised, expected):
    assert add_marks(word, normalize_arabic_word(vocalised).marks) == expected


@pytest.mark.parametrize(("word", "expected"), [("الشَّيْخُ", True), ("إلَى", True), ("كِتَاب", False), ("عَرَبِيّ", False)])
def test_is_fully_vocalised(word, expected):
    assert is_fully_vocalised(normalize_arabic_word(word)) == expected


def test_editorial_signs_set_no_gap_feature():
    assert (
        extract_gap_features(" (?) ")
        == extract_gap_features("] [")
        == extract_gap_features("\u00a0")
        != extract_gap_features("؟ ")
    )
    assert extract_gap_features(" . . . ") != extract_gap_features(". ")


def test_word_chunks_end_at_line_breaks():
    assert list(split_word_chunks([" ", " ", "\n", " ", ""], 2)) == [slice(0, 2), slice(2, 3), slice(3, 5)]
