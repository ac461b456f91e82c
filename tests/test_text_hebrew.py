from itertools import pairwise
from random import Random

import pytest

from warraq.modeling.decoding_rendering import render_prefix, render_word
from warraq.modeling.text_hebrew import HEBREW_WORD, Gap, classify_gap, normalize_hebrew_word, split_hebrew_words
from warraq.modeling.text_letters import (
    FATHATAN,
    SHADDA,
    map_to_hebrew,
    normalize_to_paper_form,
    reduce_to_form,
    split_reading,
    strip_dot_marks,
)
from warraq.modeling.text_windows import split_windows


@pytest.mark.parametrize("dot", ["'", "\u05f3", "\u2019", "`", "\u0307", "\u05c4", "\u05b9", "\u05bf"])
def test_all_dot_signs_normalize_to_one_spelling(dot):
    [word], _ = split_hebrew_words(f" כ{dot}רג{dot} ")
    assert normalize_hebrew_word(word) == "כ'רג'"


@pytest.mark.parametrize(
    ("word", "spelling"),
    [
        ("\u0307כר\u0307ג", "כ'רג'"),
        ("אלכ[תא]ב", "אלכתאב"),
        ("\ufb4fכתאב", "אלכתאב"),
        ("אל\u200fשיך", "אלשיכ"),
        ("י\u05f4ב", 'י"ב'),
        ("י''ב", 'י"ב'),
        ("כ\u05b9ה\u05b5ן", "כהנ"),
    ],
)
def test_word_is_normalized(word, spelling):
    assert split_hebrew_words(word)[0] == [word]
    assert normalize_hebrew_word(word) == spelling


@pytest.mark.parametrize(
    ("gap", "kind"), [(". ", Gap.STOP), (" . . . ", Gap.LACUNA), (" (?) ", Gap.SPACE), ("]\r\n[", Gap.SPACE)]
)
def test_gap_is_classified(gap, kind):
    assert classify_gap(gap) == kind


def list_window_parts(text):
    """Return the leads and the words with their gaps, without context words."""
    parts = []
    for window in split_windows(HEBREW_WORD, [text]):
        parts.append(window.lead)
        parts += [window.words[index] + window.gaps[index] for index in range(window.start, window.stop)]
    return parts


def assert_chunking_changes_no_window(text):
    random = Random(0)
    expected = list(split_windows(HEBREW_WORD, [text]))
    for _ in range(20):
        offsets = [0, *sorted(random.sample(range(len(text)), 50)), len(text)]
        chunks = [text[start:stop] for start, stop in pairwise(offsets)]
        assert list(split_windows(HEBREW_WORD, chunks)) == expected


def test_windows_partition_the_text_for_any_chunking(letter):
    text = "Recto\n" + letter * 20
    assert len(list(split_windows(HEBREW_WORD, [text]))) > 3
    assert "".join(list_window_parts(text)) == text
    assert_chunking_changes_no_window(text)


def test_paper_form_moves_marks_and_drops_vowels():
    assert normalize_to_paper_form(f"إِلا{SHADDA} كِتَاب{FATHATAN}ا") == f"إل{SHADDA}ا كتابا{FATHATAN}"
    assert reduce_to_form(f"إل{SHADDA}ا", "letters") == "الا"


@pytest.mark.parametrize(("letters", "reading"), [("שי", "شيء"), ("אלאלאה", "الإله"), ("קאלו", "قالوا"), ("א", "")])
def test_reading_is_split_into_one_segment_per_letter(letters, reading):
    segments = split_reading(letters, reading)
    assert (len(segments), "".join(segments)) == (len(letters), reading)


def test_arabic_maps_to_hebrew_letters():
    assert map_to_hebrew("خرجوا إلى السماء") == "כ'רג'וא אלי אלסמא"
    assert strip_dot_marks("כ'רג'") == "כרג"


@pytest.mark.parametrize(
    ("word", "reading", "expected"),
    [
        ("אלכ[תא]ב", "الكتاب", "الك[تا]ب"),
        ("כ'ר[ג']", "خرج", "خر[ج]"),
        ("תע'", "تع", "تع'"),
        ("עלמ\u064fה", "علمه", "علم\u064fه"),
    ],
)
def test_rendering_keeps_brackets_and_signs(word, reading, expected):
    assert render_word(word, reading) == expected


def test_render_prefix_leaves_the_stem_as_typed():
    assert render_prefix("וא[ל]חכמים", 3) == "وا[ل]חכמים"
    assert render_prefix("\ufb4fחכמים", 2) == "الחכמים"


def test_long_gap_is_split_into_bounded_windows(letter):
    text = "Recto " * 900 + letter + "no\nwords " * 3000 + letter * 8 + "x" * 5000 + " " * 9000
    parts = list_window_parts(text)
    assert "".join(parts) == text
    assert max(map(len, parts)) < 5100
    assert_chunking_changes_no_window(text)
