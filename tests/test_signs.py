"""Quotes, final signs, numerals, dagger alifs and Hebrew words in Arabic text, with the shipped models."""

import re
from random import Random

import pytest
from conftest import load_cases

import warraq
from warraq.modeling.text_arabic import normalize_arabic_word
from warraq.modeling.text_letters import FATHATAN, MARKS, TANWIN
from warraq.modeling.text_windows import SPAN_SEPARATOR, WINDOW_WORD_COUNT

FATHA = "\N{ARABIC FATHA}"
KASRA = "\N{ARABIC KASRA}"
DAGGER_ALIF = "\N{ARABIC LETTER SUPERSCRIPT ALEF}"
ALLAH_LIGATURE = "\N{ARABIC LIGATURE ALLAH ISOLATED FORM}"


@pytest.mark.parametrize("case", load_cases("sign_cases.jsonl"))
def test_sign_is_read_in_context(case):
    assert warraq.transliterate(case["input"], marks=False) == case["expected"]


@pytest.mark.parametrize("case", load_cases("sign_cases.jsonl"))
def test_markup_does_not_change_how_a_sign_is_read(case):
    text = case["input"]
    texts = [text[:offset] + SPAN_SEPARATOR + text[offset:] for offset in range(len(text) + 1)]
    for result in warraq.transliterate(texts, marks=False):
        assert result.count(SPAN_SEPARATOR) == 1
        assert result.replace(SPAN_SEPARATOR, "") == case["expected"]


def test_double_quote_is_written_as_tanwin():
    assert warraq.transliterate('וכאן דלך חקא" ענדהם').split()[2].endswith("ا" + FATHATAN)


@pytest.mark.parametrize("word_count", [WINDOW_WORD_COUNT - 2, WINDOW_WORD_COUNT, 3 * WINDOW_WORD_COUNT])
def test_quotation_stays_open_across_windows(word_count):
    filler = "קאל " * (word_count - 2)
    assert warraq.transliterate(f"'{filler}פי אלבית' וסכת", marks=False).endswith("البيت' وسكت")
    assert warraq.transliterate(f'"{filler}כאן חקא" וסכת', marks=False).endswith('حقا" وسكت')


def test_random_quotes_keep_the_tokens():
    random = Random(0)
    parts = [*"''\"\"’‘״][ \n" + SPAN_SEPARATOR, " ", " ", "אלבלד", "חקא", "עלי", "ג", "אל"]
    texts = ["".join(random.choices(parts, k=20)) for _ in range(300)]
    for text, result in zip(texts, warraq.transliterate(texts), strict=True):
        assert re.findall(f"[][\\s{SPAN_SEPARATOR}]", result) == re.findall(f"[][\\s{SPAN_SEPARATOR}]", text)


@pytest.mark.parametrize(
    ("word", "letters"),
    [
        (f"الكت{DAGGER_ALIF}ب", "الكتاب"),
        (f"السم{DAGGER_ALIF}و{DAGGER_ALIF}ت", "السماوات"),
        (f"الصلو{DAGGER_ALIF}ة", "الصلاة"),
        (f"هدى{DAGGER_ALIF}هم", "هداهم"),
        (f"على{DAGGER_ALIF}", "على"),
        (f"وذ{DAGGER_ALIF}لك", "وذلك"),
        (f"الرحم{DAGGER_ALIF}ن", "الرحمن"),
        ("ا" + ALLAH_LIGATURE, "الله"),
        ("و" + ALLAH_LIGATURE, "والله"),
        ("ل" + ALLAH_LIGATURE, "لله"),
    ],
)
def test_word_is_normalized_to_standard_spelling(word, letters):
    assert normalize_arabic_word(word).letters == letters


def test_dagger_alif_follows_a_fatha():
    result = warraq.diacritize(f"هذا هو الكت{DAGGER_ALIF}ب")
    assert result.split()[2] == warraq.diacritize("هذا هو الكتاب").split()[2].replace(FATHA + "ا", FATHA + DAGGER_ALIF)
    assert warraq.diacritize(result) == result


def test_allah_ligature_after_alif_gets_no_sukun():
    result = warraq.diacritize(f"قال \ufe8d{ALLAH_LIGATURE} تعالى")
    assert result.split()[1] == f"\ufe8d{ALLAH_LIGATURE}\N{ARABIC DAMMA}"


@pytest.mark.parametrize("text", ["في حياة ראובן", "في مدينة צור وما حولها", "من كلام الחכמים", "في كتاب משנה תורה"])
def test_noun_before_a_hebrew_word_is_in_the_construct_state(text):
    result = warraq.diacritize(text)
    assert result.split()[1].endswith(KASRA)
    assert re.sub(f"[{MARKS}]", "", result) == text


def test_adverb_before_a_hebrew_quotation_keeps_its_tanwin():
    assert re.search(f"[{TANWIN}]", warraq.diacritize("وقال أيضا ויאמר משה אל העם").split()[1])
