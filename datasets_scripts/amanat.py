"""Saadia's Beliefs and Opinions: the word pairs of Mitelman et al., aligned with their running text."""

import ast
from collections.abc import Iterator
from itertools import groupby
from typing import ClassVar, NamedTuple

from rapidfuzz.distance import LCSseq

from .builder import CorpusBuilder, Row, create_config
from .preprocessing.alignment import extract_token_letters
from .preprocessing.overlap import extract_arabic_letters
from .sources import friedberg

_FILE_NUMBERS = range(1, 12)
_LAST_TRAINING_FILE = 2


class _WordPair(NamedTuple):
    file_number: int
    letters: str
    reading: str


def _read_word_pairs() -> Iterator[_WordPair]:
    for file_number in _FILE_NUMBERS:
        # Each line is one word, as a Python list of (Arabic, Hebrew) letter pairs.
        for line in friedberg.read_archive()[f"resources/align/imanat/{file_number}.txt"].splitlines():
            letter_pairs = ast.literal_eval(line)
            letters = extract_token_letters("".join(hebrew for _, hebrew in letter_pairs))
            if letters:
                yield _WordPair(file_number, letters, "".join(arabic for arabic, _ in letter_pairs))


def _align_word_pairs(words: list[str], is_hebrew: list[bool]) -> tuple[list[str], list[int]]:
    """Return each word's reading, and the number of the file that has its pair or the last pair before it."""
    pairs = list(_read_word_pairs())
    # The pairs are an ordered subsequence of the words that are not Hebrew.
    edits = LCSseq.editops([pair.letters for pair in pairs], extract_arabic_letters(words, is_hebrew))
    pair_by_position = {
        word_start + offset: pairs[pair_start + offset]
        for pair_start, word_start, size in edits.as_matching_blocks()
        for offset in range(size)
    }
    readings = []
    file_numbers = []
    file_number = _FILE_NUMBERS[0]
    for position in range(len(words)):
        pair = pair_by_position.get(position)
        if pair:
            file_number = pair.file_number
        readings.append(pair.reading if pair else "")
        file_numbers.append(file_number)
    return readings, file_numbers


class Amanat(CorpusBuilder):
    """One row for each of the 11 files of word pairs."""

    BUILDER_CONFIGS: ClassVar = [
        create_config("unseen", "The whole book as a test set"),
        create_config("finetuning", "Files 1-2 for training, and files 3-11 for testing"),
    ]
    DEFAULT_CONFIG_NAME = "unseen"
    SOURCES = (friedberg.SOURCE,)

    def get_splits(self) -> tuple[str, ...]:
        """See `CorpusBuilder.get_splits`."""
        return ("test",) if self.config.name == "unseen" else ("train", "test")

    def generate_rows(self, split: str) -> Iterator[Row]:
        """See `CorpusBuilder.generate_rows`."""
        words, is_hebrew = friedberg.concatenate_sections(friedberg.read_work(friedberg.AMANAT))
        readings, file_numbers = _align_word_pairs(words, is_hebrew)
        start = 0
        for file_number, group in groupby(file_numbers):
            span = slice(start, start + len(list(group)))
            start = span.stop
            is_training = self.config.name == "finetuning" and file_number <= _LAST_TRAINING_FILE
            if is_training == (split == "train"):
                yield Row(
                    work=friedberg.AMANAT,
                    section=str(file_number),
                    words=words[span],
                    arabic=readings[span],
                    hebrew=is_hebrew[span],
                    form="letters",
                )
