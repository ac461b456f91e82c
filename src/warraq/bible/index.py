"""The citation index: the Bible as a sequence of word hashes, with the counts that score a match."""

from bisect import bisect_left
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ..modeling.utils_arrays import Array
from .books import Verse

INDEX_PATH = Path(__file__).with_name("index.npz")
SEED_WORD_COUNT = 3
# Surprisals are stored in tenths of a nat.
SURPRISAL_SCALE = 10
MAX_SURPRISAL = 12.0

_HASH_MULTIPLIER = np.uint32(0x9E3779B1)
_FILTER_BITS = 22


def hash_trigrams(stem_keys: Array) -> Array:
    """Hash each run of three keys: [words] of uint32 gives [words - 2].

    Args:
        stem_keys: The stem keys of consecutive words.

    Returns:
        One uint32 hash for each trigram.
    """
    return (stem_keys[:-2] * _HASH_MULTIPLIER + stem_keys[1:-1]) * _HASH_MULTIPLIER + stem_keys[2:]


@dataclass(frozen=True)
class CitationIndex:
    """The arrays of `index.npz`.

    The word sequence has the whole Bible with the qere, followed by a copy of each verse that has a ketiv.

    Attributes:
        vocabulary: The `WordKeys` of each distinct word, [vocabulary size, 5].
        word_ids: The row of `vocabulary` at each position, [positions].
        verse_ids: The row of `verses` at each position, [positions].
        verses: Book index, chapter and verse in the Hebrew numbering, [verses, 3].
        van_dyck_ranges: Chapter and number of the first and of the last verse in the Van Dyck Bible, [verses, 4].
        quotation_counts: How often each verse is quoted in rabbinic and Judeo-Arabic works, [verses].
        background_keys: The sorted exact keys of the frequent words of those works, [background size].
        background_surprisals: Their negative log frequencies, times `SURPRISAL_SCALE`, [background size].
        background_is_arabic: Whether each is more frequent as an Arabic word, [background size].
        idiom_keys: Hashes of the short biblical phrases that those works use without quoting, [idioms].
    """

    vocabulary: Array
    word_ids: Array
    verse_ids: Array
    verses: Array
    van_dyck_ranges: Array
    quotation_counts: Array
    background_keys: Array
    background_surprisals: Array
    background_is_arabic: Array
    idiom_keys: Array

    def save(self, path: Path) -> None:
        """Write the arrays to `path`.

        Args:
            path: The `.npz` file to write.
        """
        np.savez_compressed(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the arrays from `path`.

        Args:
            path: The `.npz` file that `save` wrote.

        Returns:
            The index.
        """
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)

    @cached_property
    def _trigram_table(self) -> tuple[Array, Array, Array]:
        """The sorted trigram hashes, their positions, and a bitmap that rejects most absent hashes."""
        hashes = hash_trigrams(self.vocabulary[:, 2][self.word_ids])
        # Sorting hash and position as one integer is several times faster than argsort.
        entries = np.sort(hashes.astype(np.uint64) << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64))
        bitmap = np.zeros(1 << _FILTER_BITS, bool)
        bitmap[hashes >> (32 - _FILTER_BITS)] = True
        return (entries >> np.uint64(32)).astype(np.uint32), entries.astype(np.uint32).astype(np.int64), bitmap

    def find_trigrams(self, stem_keys: Array) -> tuple[Array, Array]:
        """Find every occurrence in the Bible of every three consecutive words of a text.

        Args:
            stem_keys: The stem key of each word of the text, [words] of uint32.

        Returns:
            The index in the text and the position in the Bible of each occurrence's first word, both [occurrences].
        """
        sorted_hashes, positions, bitmap = self._trigram_table
        hashes = hash_trigrams(stem_keys)
        word_indices = np.flatnonzero(bitmap[hashes >> (32 - _FILTER_BITS)])
        starts = sorted_hashes.searchsorted(hashes[word_indices], "left")
        counts = sorted_hashes.searchsorted(hashes[word_indices], "right") - starts
        rows = np.arange(counts.sum()) + np.repeat(starts - (counts.cumsum() - counts), counts)
        return np.repeat(word_indices, counts), positions[rows]

    @cached_property
    def key_columns(self) -> list[memoryview]:
        """Each field of `WordKeys` at each position. Indexing a memoryview is faster than indexing an array."""
        return [np.ascontiguousarray(column)[self.word_ids].data for column in self.vocabulary.T]

    @cached_property
    def idioms(self) -> frozenset[int]:
        """`idiom_keys` as a set."""
        return frozenset(self.idiom_keys.tolist())

    @cached_property
    def log_priors(self) -> list[float]:
        """The log of each verse's smoothed quotation count. A verse shares in the counts of its chapter."""
        _, chapter_ids = np.unique(self.verses[:, 0].astype(int) << 8 | self.verses[:, 1], return_inverse=True)
        chapter_means = np.bincount(chapter_ids, self.quotation_counts) / np.bincount(chapter_ids)
        return np.log(self.quotation_counts + 0.3 * chapter_means[chapter_ids] + 0.2).tolist()

    def get_verse(self, verse_id: int) -> Verse:
        """Return the reference in row `verse_id` of `verses`.

        Args:
            verse_id: A row index of `CitationIndex.verses`.

        Returns:
            The book, chapter and verse number, in Hebrew numbering.
        """
        return Verse(*self.verses[verse_id].tolist())

    def get_background(self, exact_key: int) -> tuple[float, bool]:
        """Return the surprisal in nats of the word with `exact_key`, and whether it is usually Arabic.

        Args:
            exact_key: The exact key from `compute_word_keys`.

        Returns:
            The surprisal and the flag, with defaults for a word that was not counted.
        """
        keys = self.background_keys.data
        row = bisect_left(keys, exact_key)
        if row == len(keys) or keys[row] != exact_key:
            return MAX_SURPRISAL, False
        return self.background_surprisals.item(row) / SURPRISAL_SCALE, self.background_is_arabic.item(row)


@cache
def load_index() -> CitationIndex:
    """Return the index that ships in the package. It is read once."""
    return CitationIndex.load(INDEX_PATH)
