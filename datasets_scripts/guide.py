"""Maimonides' Guide for the Perplexed, aligned with the uncorrected OCR of an Arabic-script edition."""

import re
from collections.abc import Iterator
from typing import ClassVar

from ..modeling.text_hebrew import normalize_hebrew_word, split_hebrew_words
from ..modeling.text_letters import DOT, map_to_hebrew, normalize_to_paper_form, reduce_to_form
from .builder import CorpusBuilder, Row, create_config, prepare_split_rows
from .preprocessing.alignment import align_readings
from .sources import friedberg
from .sources.arabic_books import ARABIC_WORD, clean_text
from .sources.files import get_source

_OCR_SOURCE = "judeo_arabic/0601"
_FORM = "dotless-ya"
_HE = "\N{HEBREW LETTER HE}"
_WEAK_LETTERS = re.compile("[אוי]")
# Words with hamza, and the name of God, vary in their weak letters.
_VARIABLE_SPELLING = re.compile("[ءئؤ]|اله")
_VALIDATION_PERIOD = 8
_FIRST_VALIDATION_CHAPTER = 4


def _is_reliable_pair(token: str, reading: str) -> bool:
    """Most differences between the two texts are OCR errors, so accept only those that spelling explains."""
    words, _ = split_hebrew_words(token)
    # The source dots ta marbuta only in the construct state.
    spelling = normalize_hebrew_word(words[0]).replace(_HE + DOT, _HE)
    expected_spelling = map_to_hebrew(reading).replace(_HE + DOT, _HE)
    if _VARIABLE_SPELLING.search(reading):
        return _WEAK_LETTERS.sub("", spelling) == _WEAK_LETTERS.sub("", expected_spelling)
    return spelling == expected_spelling


def _get_chapter_split(chapter_index: int) -> str:
    return "validation" if chapter_index % _VALIDATION_PERIOD == _FIRST_VALIDATION_CHAPTER else "train"


class Guide(CorpusBuilder):
    """Passages of the training chapters, and one row for each validation chapter."""

    BUILDER_CONFIGS: ClassVar = [create_config("mined", "Running text, with readings where the OCR agrees with it")]
    SOURCES = (friedberg.SOURCE, _OCR_SOURCE)
    SPLITS = ("train", "validation")

    def generate_rows(self, split: str) -> Iterator[Row]:
        """See `CorpusBuilder.generate_rows`."""
        chapters = friedberg.read_work(friedberg.GUIDE)
        words, is_hebrew = friedberg.concatenate_sections(chapters)
        edition = normalize_to_paper_form(clean_text(get_source(_OCR_SOURCE).read_text()))
        edition_words = ARABIC_WORD.findall(reduce_to_form(edition, _FORM))
        readings = [
            reading if reading and _is_reliable_pair(token, reading) else ""
            for token, reading in zip(words, align_readings(words, is_hebrew, edition_words), strict=True)
        ]
        start = 0
        for chapter_index, chapter in enumerate(chapters):
            span = slice(start, start + len(chapter.words))
            start = span.stop
            if _get_chapter_split(chapter_index) == split:
                row = Row(
                    work=friedberg.GUIDE,
                    section=str(chapter_index),
                    words=chapter.words,
                    arabic=readings[span],
                    hebrew=chapter.hebrew,
                    form=_FORM,
                )
                yield from prepare_split_rows(row, split)
