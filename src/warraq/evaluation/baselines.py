"""The transliteration baselines: the letter table, and word lookup."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import pyarrow.compute as pc

from ..datasets_scripts import load
from ..modeling.text_hebrew import normalize_hebrew_word, split_hebrew_words
from ..modeling.text_letters import get_standard_letters, map_to_arabic, strip_dot_marks
from .protocols import Result

ReadingCounts = dict[str, Counter[str]]  # by a word's undotted Hebrew letters


def _convert_words(text: str, get_reading: Callable[[str], str]) -> Result:
    words, gaps = split_hebrew_words(text)
    converted = (get_reading(normalize_hebrew_word(word)) + gap for word, gap in zip(words, gaps[1:], strict=True))
    return {"text": gaps[0] + "".join(converted)}


def run_letter_table_baseline(texts: list[str], /, **options: Any) -> list[Result]:
    """Transliterate letter by letter, with Table 2 of Terner et al. (2020).

    Args:
        texts: Judeo-Arabic texts.
        **options: Ignored; accepted as by every `System`.

    Returns:
        A result with `text` for each input.
    """
    return [_convert_words(text, map_to_arabic) for text in texts]


def _count_kuzari_readings() -> ReadingCounts:
    counts: ReadingCounts = defaultdict(Counter)
    for row in load("kuzari", "train"):
        for token, reading in zip(row["words"], row["arabic"], strict=True):
            if reading:
                words, _ = split_hebrew_words(token)
                counts[strip_dot_marks(normalize_hebrew_word(words[0]))][reading] += 1
    return counts


def _count_book_readings() -> ReadingCounts:
    counts: ReadingCounts = defaultdict(Counter)
    readings, totals = pc.value_counts(pc.list_flatten(load("synthetic", "train").data.table["arabic"])).flatten()
    for reading, total in zip(readings.to_pylist(), totals.to_pylist(), strict=True):
        counts[get_standard_letters(reading)][reading] += total
    return counts


def _has_dotted_letters(reading: str, spelling: str) -> bool:
    """Whether `reading` has the Arabic letter of every letter that is dotted in `spelling`."""
    dotted_letters = set(map_to_arabic(spelling)) - set(map_to_arabic(strip_dot_marks(spelling)))
    return dotted_letters <= set(reading)


class LookupBaseline:
    """Gives a word its most frequent reading in the Kuzari's training split, else in the Arabic books."""

    @cached_property
    def _tables(self) -> list[ReadingCounts]:
        return [_count_kuzari_readings(), _count_book_readings()]

    def _get_reading(self, spelling: str) -> str:
        for table in self._tables:
            for reading, _ in table.get(strip_dot_marks(spelling), Counter()).most_common():
                if _has_dotted_letters(reading, spelling):
                    return reading
        return map_to_arabic(spelling)

    def __call__(self, texts: list[str], /, **options: Any) -> list[Result]:
        """Transliterate word by word, with the letter table for unknown words.

        Args:
            texts: Judeo-Arabic texts.
            **options: Ignored; accepted as by every `System`.

        Returns:
            A result with `text` for each input.
        """
        get_reading = cache(self._get_reading)
        return [_convert_words(text, get_reading) for text in texts]
