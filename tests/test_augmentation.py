from random import Random

import pytest

from warraq.datasets_scripts.flagged import correct_flags
from warraq.datasets_scripts.preprocessing import layout
from warraq.datasets_scripts.preprocessing.augmentation import generate_spelling
from warraq.datasets_scripts.synthetic import respell_document
from warraq.modeling.features_labels import label_word
from warraq.modeling.text_arabic import Spelling, render_spelling
from warraq.modeling.text_letters import map_to_hebrew
from warraq.modeling.text_numerals import parse_numeral
from warraq.training.augmentation_arabic import LabelledPassage
from warraq.training.augmentation_grammar import augment_grammar


def create_row(text):
    readings = text.split()
    return {"words": map_to_hebrew(text).split(), "arabic": readings, "hebrew": [False] * len(readings)}


def test_documentary_spelling_writes_short_vowels_more_often():
    def count_plene_spellings(documentary):
        return sum("ו" in generate_spelling("كُنْتَ", Random(seed), documentary) for seed in range(300))

    assert count_plene_spellings(True) > 5 * count_plene_spellings(False) > 0


@pytest.mark.parametrize(
    "edit", [layout.detach_articles, layout.join_particles, layout.shuffle_into_list, layout.insert_lacunae]
)
def test_layout_edit_keeps_words_aligned_with_readings(edit):
    text = "يا مولاي وصل الكتاب من البلد مع الرسول في المركب " * 6
    row = create_row(text)
    edit(row, Random(1))
    assert row != create_row(text)
    assert [word.rstrip("…") for word in row["words"]] == list(map(map_to_hebrew, row["arabic"]))
    assert len(row["hebrew"]) == len(row["words"])


def test_document_keeps_hebrew_words_and_flags_them():
    row = respell_document("حضر יצחק مع الחזן", "1", Random(0))
    assert row["words"][1::2] == ["יצחק", "אלחזן"]
    assert row["arabic"] == ["حضر", "", "مع", ""]
    assert row["hebrew"] == [False, True, False, False]


def test_document_vowels_change_spellings_but_not_readings():
    rows = [respell_document("دُكَّان", "1", Random(seed)) for seed in range(100)]
    assert "דוכאן" in [row["words"][0] for row in rows]
    assert {row["arabic"][0] for row in rows} == {"دكان"}


@pytest.mark.parametrize("seed", range(5))
def test_number_in_words_becomes_one_letter_numeral(seed):
    row = create_row("دفع خمسة وعشرين درهما")
    layout.write_letter_numerals(row, Random(seed))
    assert row["arabic"] == ["دفع", "", "درهما"]
    assert row["hebrew"] == [False, True, False]
    assert parse_numeral(row["words"][1] + "'" * row["words"][1].isalpha(), False) is not None


def test_aramaic_patronymic_is_hebrew_between_arabic_names():
    row = create_row("حضر منصور بن سهل")
    layout.write_aramaic_patronymics(row)
    assert row["words"][2] == "בר"
    assert row["arabic"] == ["حضر", "منصور", "", "سهل"]
    assert row["hebrew"] == [False, False, True, False]


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("תם פסוק 6 קאל לה", "00000", "01000"),
        ("לא פרק בין הדא ודאך", "00000", "00000"),
        ("קאל בן יונה אן הדא", "01100", "00100"),
        ("משה בן יונה קאל אן", "11100", "11100"),
        ("תם קאל ליעקוב אן הדא", "00100", "00000"),
        ("קאל אן נוח לו אן", "00110", "00110"),
    ],
)
def test_flag_correction(text, flags, expected):
    assert correct_flags(text.split(), [flag == "1" for flag in flags]) == [flag == "1" for flag in expected]


def collect_augmented_texts(text):
    words = [label_word(word, "full", False) for word in text.split()]
    passage = LabelledPassage(words, [" "] * (len(words) - 1) + [""], "full", True)
    texts = set()
    for seed in range(2000):
        result = augment_grammar(passage, Random(seed))
        rendered = [render_spelling(Spelling(word.bare.letters, word.marks)) for word in result.words]
        texts.add("".join(map(str.__add__, rendered, result.gaps)))
    return texts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("خَرَجَ الْعُلَمَاءُ مِنْ دَارِ زَيْدٍ", "خَرَجُوا الْعُلَمَاءُ مِنْ دَارِ زَيْدٍ"),
        ("خَرَجَ الْعُلَمَاءُ مِنْ دَارِ زَيْدٍ", "خَرَجَ الْعُلَمَاءُ مِنْ دَارِ א"),
        ("خَرَجُوا مِنْ دَارِ زَيْدٍ", "خَرَجُوا الْقَوْمُ مِنْ دَارِ زَيْدٍ"),
        ("وَدَفَعَ الْمَالَ", "وَدُفِعَ الْمَالُ"),
        ("يَدْفَعُ الْمَالَ", "يُدْفَعُ الْمَالُ"),
    ],
)
def test_grammar_augmentation_rewrites_clause(text, expected):
    assert {text, expected} <= collect_augmented_texts(text)


@pytest.mark.parametrize("text", ["ذَلِكَ الْمَوْضِعَ", "دَفَعَ الْمَالَ الْكَثِيرَ", "خَرَجَ الْيَوْمَ", "قَطَعَ الْأُسْتَاذُ"])
def test_grammar_augmentation_leaves_other_clauses(text):
    assert {result for result in collect_augmented_texts(text) if "א" not in result} == {text}
