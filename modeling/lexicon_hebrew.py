"""The transliterator's lexicon, and the features that it gives each word and letter.

A hint is a small integer that says what one reading does to one Hebrew letter. 0 means no information.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from .lexicon_affixes import HEBREW_AFFIXES, AffixVariants
from .lexicon_backoff import find_backoff_readings
from .lexicon_tables import (
    COUNT_SMOOTHING,
    MAX_LETTERS,
    PAIR_COUNT_SCALE,
    SHARE_STEPS,
    WORD_COUNT_SCALE,
    HashTable,
    Lexicon,
    dequantize_counts,
    hash_keys,
    hash_pairs,
)
from .text_letters import DOTTED_LETTERS, HAMZA, MARKS, PLAIN_LETTERS, SHADDA, TANWIN, split_reading
from .utils_arrays import Array, roll_rows
from .utils_caches import RecordCache

MAX_READINGS = 4
MAX_EDITION_READINGS = 2
MAX_DOCUMENTARY_READINGS = 2
_BACKOFF_SLOT_COUNT = 2
_COUNT_COLUMNS = 2  # before the hints, in a reading's row
NEIGHBOUR_FEATURE_COUNT = 2 * (MAX_READINGS + 2) + 2

# A word is also looked up under other affixes, and by its back-off key, if its count is below these.
_MAX_COUNT_FOR_AFFIXES = 2.5
_MAX_COUNT_FOR_BACKOFF = 30
# A word that is flagged as Hebrew this often is no misspelt Arabic word.
_MAX_HEBREW_COUNT_FOR_BACKOFF = 10

# A hint's base is: no information, no letter, the plain letter, the dotted letter, one of these, or any other.
_HINT_LETTERS = "أإآىئؤاة"
_HINT_BASE_COUNT = 5 + len(_HINT_LETTERS)
# With or without shadda, and followed by nothing, tanwin, hamza or another letter.
HINT_VOCAB_SIZE = _HINT_BASE_COUNT * 2 * 4


def get_hint_slot_count(format_version: int) -> int:
    """Return the number of readings that give each letter a hint, in a model of `format_version`.

    Args:
        format_version: The checkpoint's format version.

    Returns:
        The size of the slot dimension of the hints.
    """
    slot_count = MAX_READINGS + MAX_EDITION_READINGS + 1  # the last is the affix variant's
    if format_version >= 2:
        slot_count += MAX_DOCUMENTARY_READINGS + _BACKOFF_SLOT_COUNT
    return slot_count


def get_spelling_feature_count(format_version: int) -> int:
    """Return the width of `HebrewLexiconFeatures.features`: three for each slot, and six for the language.

    Args:
        format_version: The checkpoint's format version.

    Returns:
        The number of features for each word.
    """
    return 3 * get_hint_slot_count(format_version) + 6


@lru_cache(maxsize=1 << 14)
def _compute_hint(letter: str, segment: str) -> int:
    arabic_letters = segment.strip(MARKS + HAMZA)
    bases = ["", PLAIN_LETTERS[letter], DOTTED_LETTERS.get(letter), *_HINT_LETTERS]
    base = 1 + (bases.index(arabic_letters[:1]) if arabic_letters[:1] in bases else len(bases))
    if len(arabic_letters) > 1:
        addition = 3
    elif HAMZA in segment:
        addition = 2
    else:
        addition = int(any(mark in segment for mark in TANWIN))
    return base + _HINT_BASE_COUNT * ((SHADDA in segment) + 2 * addition)


@lru_cache(maxsize=1 << 16)
def compute_reading_hints(letters: str, reading: str) -> bytes:
    """Encode what a reading does to each letter of a word.

    Args:
        letters: The word in bare Hebrew letters.
        reading: An Arabic word in paper form.

    Returns:
        `MAX_LETTERS` hints, padded with zeros.
    """
    hints = bytes(map(_compute_hint, letters, split_reading(letters, reading)))
    return hints[:MAX_LETTERS].ljust(MAX_LETTERS, b"\0")


class HebrewLexiconFeatures(NamedTuple):
    """Context-independent lexicon features for a batch of words.

    Attributes:
        hashes: The words' hashes, [words].
        ids: Their embedding ids, or 0 outside the vocabulary, [words].
        hints: [words, hint slots, MAX_LETTERS].
        features: [words, spelling features].
    """

    hashes: Array
    ids: Array
    hints: Array
    features: Array


def _compute_shares(rows: Array) -> Array:
    """Return each reading's share of its word's count: [words, readings, columns] to [words, readings]."""
    counts = dequantize_counts(rows[:, :, 0])
    return counts / (counts.sum(axis=1, keepdims=True) + COUNT_SMOOTHING)


@dataclass(frozen=True)
class HebrewLexicon(Lexicon):
    """Count tables keyed by a word's bare Hebrew letters, or by those of two adjacent words.

    Attributes:
        readings: For each reading: its count, its count in texts that mark shadda, and its hints.
        edition: The same, from real pairs in the style that the model writes.
        after: The most frequent reading after the previous word: its rank from 1, count and share.
        before: The same, before the next word.
        language: A word's counts as Hebrew and as Arabic in Judeo-Arabic works, and its count in Hebrew books.
        hebrew_pairs: The count of two consecutive Hebrew words.
        vocabulary: The word's embedding id.
        documentary: As `readings`, from letters, deeds and documentary books. None in format 1.
        backoff: Standard readings by their back-off keys (see `lexicon_backoff`). None in format 1.
    """

    readings: HashTable
    edition: HashTable
    after: HashTable
    before: HashTable
    language: HashTable
    hebrew_pairs: HashTable
    vocabulary: HashTable
    documentary: HashTable | None = None
    backoff: HashTable | None = None

    @cached_property
    def feature_cache(self) -> RecordCache[str]:
        """A memoized `lookup_features`, which returns the fields as a list."""
        return RecordCache(self.lookup_features)

    def _find_affix_rows(self, words: list[str], readings: Array) -> Array:
        rows = np.zeros_like(readings[:, :1])
        rare = np.flatnonzero(dequantize_counts(readings[:, :, 1]).sum(axis=1) < _MAX_COUNT_FOR_AFFIXES)
        variants = AffixVariants([words[index] for index in rare], HEBREW_AFFIXES)
        rows[rare, 0] = variants.find_rows(self.readings, count_column=1)
        return rows

    def _find_backoff_rows(self, table: HashTable, words: list[str], readings: Array, hebrew_counts: Array) -> Array:
        """Return rows like those of `readings`, with the edit cost in the second column."""
        rows = np.zeros((len(words), _BACKOFF_SLOT_COUNT, readings.shape[2]), np.uint8)
        is_rare = dequantize_counts(readings[:, 0, 0]) < _MAX_COUNT_FOR_BACKOFF
        indices = np.flatnonzero(is_rare & (hebrew_counts < _MAX_HEBREW_COUNT_FOR_BACKOFF)).tolist()
        if not indices:
            return rows
        candidates = find_backoff_readings(table, [words[index] for index in indices], _BACKOFF_SLOT_COUNT)
        for index, word_candidates in zip(indices, candidates, strict=True):
            for slot, (reading, count, cost) in enumerate(word_candidates):
                row = bytes([count, cost]) + compute_reading_hints(words[index], reading)
                rows[index, slot] = np.frombuffer(row, np.uint8)
        return rows

    def lookup_features(self, words: list[str]) -> HebrewLexiconFeatures:
        """Look up words without their context.

        Args:
            words: Distinct words in bare Hebrew letters.

        Returns:
            Their hints and features.
        """
        hashes = hash_keys(words)
        language = self.language.find(hashes)
        hebrew_counts, arabic_counts, _ = dequantize_counts(language).T
        readings = self.readings.find_many(hashes, MAX_READINGS)
        # Each is [words, slots, columns].
        groups = [
            readings,
            self.edition.find_many(hashes, MAX_EDITION_READINGS),
            self._find_affix_rows(words, readings),
        ]
        if self.documentary is not None and self.backoff is not None:
            groups.append(self.documentary.find_many(hashes, MAX_DOCUMENTARY_READINGS))
            groups.append(self._find_backoff_rows(self.backoff, words, readings, hebrew_counts))
        slots = np.concatenate(groups, axis=1)

        flag_totals = hebrew_counts + arabic_counts + COUNT_SMOOTHING
        features = [
            slots[:, :, :_COUNT_COLUMNS].reshape(len(words), _COUNT_COLUMNS * slots.shape[1]) / WORD_COUNT_SCALE,
            *map(_compute_shares, groups),
            language / WORD_COUNT_SCALE,
            np.stack([hebrew_counts / flag_totals, arabic_counts / flag_totals, readings[:, 0, 0] > 0], axis=1),
        ]
        return HebrewLexiconFeatures(
            hashes=hashes,
            ids=self.vocabulary.find(hashes)[:, 0].astype(np.int64),
            hints=slots[:, :, _COUNT_COLUMNS:],
            features=np.concatenate(features, axis=1, dtype=np.float32),
        )

    def lookup_neighbours(self, hashes: Array, window_starts: Array, window_ends: Array) -> tuple[Array, Array]:
        """Look up each running word with the words next to it.

        Args:
            hashes: The hashes of the running words, [words].
            window_starts: The index of each window's first word, which has no previous word.
            window_ends: The index of each window's last word, which has no next word.

        Returns:
            The rank from 1 of the reading that the previous and the next word favour, or 0: [words, 2].
            The pairs' features, [words, NEIGHBOUR_FEATURE_COUNT].
        """
        pair_hashes = hash_pairs(roll_rows(hashes, 1), hashes)
        after = self.after.find(pair_hashes)
        before = roll_rows(self.before.find(pair_hashes), -1)
        hebrew_pair_counts = self.hebrew_pairs.find(pair_hashes)
        after[window_starts] = 0
        before[window_ends] = 0
        hebrew_pair_counts[window_starts] = 0

        features = [hebrew_pair_counts / PAIR_COUNT_SCALE, roll_rows(hebrew_pair_counts, -1) / PAIR_COUNT_SCALE]
        for rows in (after, before):
            features.append(rows[:, :1] == np.arange(1, MAX_READINGS + 1))
            features.append(rows[:, 1:] / [PAIR_COUNT_SCALE, SHARE_STEPS])
        ranks = np.stack([after[:, 0], before[:, 0]], axis=1)
        return ranks, np.concatenate(features, axis=1, dtype=np.float32)
