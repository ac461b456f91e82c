"""Estimate a rare word's hints from the same stem under other affixes."""

import re
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from .lexicon_tables import MAX_LETTERS, HashTable
from .text_letters import PLAIN_LETTERS
from .utils_arrays import Array, find_run_starts

_MIN_STEM_LETTERS = 3
# Only Hebrew script doubles a letter to show that it is a consonant.
_DOUBLED_SEMIVOWEL = re.compile("יי|וו")
# A variant is stored flat, as its hash, stem start, stem stop, shift and the index of a dropped doubled letter.
_VARIANT_FIELD_COUNT = 5


class Affixes(NamedTuple):
    """The affixes of Arabic in one script.

    Attributes:
        prefixes: Matches every word, with groups for the conjunction, the particle and the article.
        suffix: Matches a pronoun suffix or an inflectional ending.
        article: The definite article.
        feminine: The feminine ending.
        bound_feminine: The feminine ending before a suffix.
    """

    prefixes: re.Pattern[str]
    suffix: re.Pattern[str]
    article: str
    feminine: str
    bound_feminine: str


def _create_affixes(letter_table: dict[str, str]) -> Affixes:
    table = str.maketrans(letter_table)
    return Affixes(
        prefixes=re.compile("([ופ]?)((?:[בכ](?=אל)|[בכלס](?!ל))?)((?:אל|לל)?)".translate(table)),
        suffix=re.compile("(?:המא|המ|הנ|הא|כמ|נא|ני|את|ינ|ונ|וא|אנ|[הכיאות])$".translate(table)),
        article="אל".translate(table),
        feminine="ה".translate(table),
        bound_feminine="ת".translate(table),
    )


HEBREW_AFFIXES = _create_affixes({})
ARABIC_AFFIXES = _create_affixes(PLAIN_LETTERS)


def _find_prefix_ends(letters: str, affixes: Affixes) -> list[int]:
    """Return 0, and the offsets after the conjunction, the particle and the article."""
    match = affixes.prefixes.match(letters)
    assert match
    return [0, match.end(1), match.end(2), match.end(3)]


@lru_cache(maxsize=1 << 16)
def _generate_variants(letters: str, affixes: Affixes) -> tuple[int, ...]:
    """Return the fields of a word's forms with other affixes, most similar first."""
    doubled = _DOUBLED_SEMIVOWEL.search(letters, 1)
    dropped_index = doubled.start() + 1 if doubled else MAX_LETTERS
    word = letters[:dropped_index] + letters[dropped_index + 1 :]

    endings = [(len(word), "")]
    if suffix := affixes.suffix.search(word):
        endings += [(suffix.start(), ""), (suffix.start(), affixes.feminine)]
        if word[: suffix.start()].endswith(affixes.bound_feminine):
            endings.append((suffix.start() - 1, affixes.feminine))
    prefix_ends = _find_prefix_ends(word, affixes)
    beginnings = [(start, "") for start in sorted(set(prefix_ends))]
    beginnings.append((prefix_ends[-1], affixes.article))

    variants: list[int] = []
    for stop, ending in endings:
        for start, article in beginnings:
            variant = article + word[start:stop] + ending
            if stop - start >= _MIN_STEM_LETTERS and variant != letters:
                variants += (crc32(variant.encode()), start, stop, len(article) - start, dropped_index)
    return tuple(variants)


@lru_cache(maxsize=1 << 16)
def extract_stem(letters: str, affixes: Affixes) -> str:
    """Return `letters` without prefixes and suffix, as far as that leaves three letters.

    Args:
        letters: The letters of one word.
        affixes: The prefixes and suffixes of its script.

    Returns:
        The stem.
    """
    max_start = max(len(letters) - _MIN_STEM_LETTERS, 0)
    stem = letters[max(end for end in _find_prefix_ends(letters, affixes) if end <= max_start) :]
    suffix = affixes.suffix.search(stem, _MIN_STEM_LETTERS)
    return stem[: suffix.start()] if suffix else stem


class AffixVariants:
    """The forms of a batch of words under other affixes.

    Args:
        words: Lookup keys.
        affixes: The affixes of their script.
    """

    def __init__(self, words: list[str], affixes: Affixes) -> None:
        variants = [_generate_variants(word, affixes) for word in words]
        variant_counts = [len(values) // _VARIANT_FIELD_COUNT for values in variants]
        flat_values = [value for values in variants for value in values]
        self._word_count = len(words)
        self._word_indices = np.repeat(np.arange(len(words)), variant_counts)
        self._variants = np.array(flat_values, np.int64).reshape(-1, _VARIANT_FIELD_COUNT)

    def find_rows(self, table: HashTable, count_column: int) -> Array:
        """Look up each word's most similar variant that has a count.

        Args:
            table: A table whose rows end with `MAX_LETTERS` hints.
            count_column: The column that must be nonzero.

        Returns:
            That variant's row with its hints shifted onto the word's stem, or zeros: [words, columns].
        """
        rows = table.find(self._variants[:, 0].astype(np.uint32))
        attested = rows[:, count_column].nonzero()[0]
        result = np.zeros((self._word_count, rows.shape[1]), np.uint8)
        if not len(attested):
            return result
        best = attested[find_run_starts(self._word_indices[attested])]
        rows = rows[best]
        _, start, stop, shift, dropped_index = self._variants[best].T[..., None]  # each [found words, 1]
        positions = np.arange(MAX_LETTERS) - (np.arange(MAX_LETTERS) >= dropped_index)
        variant_positions = np.minimum(np.maximum(positions + shift, 0), MAX_LETTERS - 1)
        hints = rows[:, -MAX_LETTERS:][np.arange(len(rows))[:, None], variant_positions]
        rows[:, -MAX_LETTERS:] = hints * ((positions >= start) & (positions < stop))
        result[self._word_indices[best]] = rows
        return result
