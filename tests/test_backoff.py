import numpy as np
import pytest

from warraq.modeling.lexicon_backoff import MAX_BACKOFF_READINGS, build_backoff_table, find_backoff_readings

COUNTS = {"تذكر": 900, "تذكار": 40, "سطل": 30, "حياته": 300, "الأرواح": 200, "يكتبوا": 50, "كتاب": 5000, "كاتب": 800}


@pytest.fixture(scope="module")
def table():
    return build_backoff_table(list(COUNTS), np.array(list(COUNTS.values()), float))


def find_readings(table, word):
    return [reading for reading, _, _ in find_backoff_readings(table, [word], 2)[0]]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        pytest.param("תדכור", "تذكر", id="short vowel written"),
        pytest.param("צטל", "سطل", id="consonant by sound"),
        pytest.param("אלארוח", "الأرواح", id="long vowel omitted"),
        pytest.param("יכתובו", "يكتبوا", id="two edits"),
        pytest.param("חיותה", "حياته", id="vowel letter exchanged"),
    ],
)
def test_non_standard_spelling_finds_standard_word(table, word, expected):
    assert find_readings(table, word)[0] == expected


def test_reading_with_the_typed_spelling_is_left_to_the_main_table(table):
    assert "كتاب" not in find_readings(table, "כתאב")


def test_unknown_consonants_find_nothing(table):
    assert find_backoff_readings(table, ["שלמ", "א"], 2) == [[], []]


def test_key_keeps_only_its_most_frequent_readings():
    vowels = ["", "ا", "و", "ي", "وا"]
    readings = [f"ك{first}ت{second}ب" for first in vowels for second in vowels]
    table = build_backoff_table(readings, np.exp(np.arange(len(readings)) / 2))
    assert len(table.rows) == MAX_BACKOFF_READINGS
    assert table.rows[:, 0].tolist() == sorted(table.rows[:, 0], reverse=True)
    assert table.rows[:, 0].min() > 10
