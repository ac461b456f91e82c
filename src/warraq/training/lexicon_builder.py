"""The steps of lexicon building that both scripts share: counting by fold, ranking, pruning and bigrams.

A *key* is the undiacritized spelling under which a word is looked up. A *candidate* is one reading or vocalised form
of a key. Both are integer ids here. `held_out_fold` names the fold to leave out of the counts, or is None for all text.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ..modeling.lexicon_tables import SHARE_STEPS, HashTable, Lexicon, hash_pairs, quantize_counts
from ..modeling.utils_arrays import Array, find_run_starts
from .corpus import FOLD_COUNT

# The fold number of text that is counted in every lexicon.
NEVER_HELD_OUT = FOLD_COUNT
_FOLD_COLUMNS = FOLD_COUNT + 1
# Bigrams are not stored for a key whose most frequent candidate has at least this share.
_UNAMBIGUOUS_SHARE = 0.985

Side = Literal["previous", "next"]
SIDES: tuple[Side, Side] = ("previous", "next")
LexiconType = TypeVar("LexiconType", bound=Lexicon)


class LexiconBuilder(ABC, Generic[LexiconType]):
    """Counts its sources once, and then builds a lexicon for any held-out fold."""

    @abstractmethod
    def build_lexicon(self, held_out_fold: int | None) -> LexiconType:
        """Build one lexicon.

        Args:
            held_out_fold: The fold to leave out, or None to count all text.

        Returns:
            The lexicon.
        """

    def build_all_lexicons(self) -> Iterator[LexiconType]:
        """Build the lexicons of a training run.

        Returns:
            The lexicon without each fold in turn, and then the lexicon of all text.
        """
        return map(self.build_lexicon, [*range(FOLD_COUNT), None])


def factorize_rows(*columns: Array) -> tuple[tuple[Array, ...], Array]:
    """Encode tuples of non-negative integers as single ids.

    Args:
        *columns: One array for each element of the tuples, shape [rows].

    Returns:
        The columns of the distinct tuples, in order of first occurrence, and each row's index among them.
    """
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    ids, distinct_codes = pd.factorize(np.ravel_multi_index(columns, sizes))
    return np.unravel_index(distinct_codes, sizes), ids


def _select_folds(values: Array, held_out_fold: int | None) -> Array:
    return values if held_out_fold is None else np.delete(values, held_out_fold, axis=0)


class FoldCounter:
    """Counts the occurrences of items separately in each fold.

    Args:
        item_ids: The item of each token, shape [tokens].
        folds: The fold of each token, or `NEVER_HELD_OUT`, shape [tokens].
        item_count: The number of items.
        weights: What each token adds to its item's count, shape [tokens]. The default is 1.
    """

    def __init__(self, item_ids: Array, folds: Array, item_count: int, weights: Array | None = None) -> None:
        counts = np.bincount(folds.astype(np.int64) * item_count + item_ids, weights, _FOLD_COLUMNS * item_count)
        self._counts = counts.reshape(_FOLD_COLUMNS, item_count).astype(np.float32)

    def get_counts(self, held_out_fold: int | None) -> Array:
        """Return each item's count outside `held_out_fold`, shape [items].

        Args:
            held_out_fold: The fold to exclude, or None to include all folds.

        Returns:
            An array reduced over the included folds.
        """
        return _select_folds(self._counts, held_out_fold).sum(axis=0)


def sum_by_group(groups: Array, values: Array) -> Array:
    """Return, for each item, the sum of `values` over the items of its group. All arrays have shape [items].

    Args:
        groups: The group index of each item.
        values: The value of each item.

    Returns:
        The group totals, [items].
    """
    return np.bincount(groups, values)[groups]


def rank_within_groups(groups: Array, *sort_keys: Array) -> Array:
    """Rank the items of each group.

    Args:
        groups: The group of each item, shape [items].
        *sort_keys: Values to sort by in ascending order, most significant first. Remaining ties keep their order.

    Returns:
        Each item's rank in its group, from 0, shape [items].
    """
    order = np.lexsort((*reversed(sort_keys), groups))
    positions = np.arange(len(groups))
    group_starts = np.maximum.accumulate(np.where(find_run_starts(groups[order]), positions, 0))
    ranks = np.empty_like(positions)
    ranks[order] = positions - group_starts
    return ranks


class CandidateRanking(NamedTuple):
    """The candidates of every key, ranked by count. All arrays have shape [candidates].

    Attributes:
        keys: The key of each candidate.
        ranks: Its rank among the candidates of that key, from 0.
        shares: Its share of the key's total count.
        is_kept: False for a candidate that is pruned.
    """

    keys: Array
    ranks: Array
    shares: Array
    is_kept: Array

    def find_ambiguous_keys(self, key_count: int) -> Array:
        """Return a mask of the keys that have no dominant candidate, shape [key_count].

        Args:
            key_count: The number of distinct keys.

        Returns:
            Booleans, indexed by key.
        """
        is_ambiguous = np.zeros(key_count, bool)
        is_ambiguous[self.keys[(self.ranks == 0) & (self.shares < _UNAMBIGUOUS_SHARE)]] = True
        return is_ambiguous


def rank_candidates(
    keys: Array, counts: Array, *tie_breakers: Array, max_candidates: int, min_share: float
) -> CandidateRanking:
    """Rank each key's candidates by descending count, and prune the rare ones.

    Args:
        keys: The key of each candidate, shape [candidates].
        counts: The count of each candidate, shape [candidates].
        *tie_breakers: Values that order candidates of equal count, ascending.
        max_candidates: The most candidates to keep for a key.
        min_share: The smallest share of its key's count that a kept candidate has.

    Returns:
        The ranking.
    """
    totals = sum_by_group(keys, counts)
    shares = np.divide(counts, totals, out=np.zeros(len(counts)), where=totals > 0)
    ranks = rank_within_groups(keys, -counts, *tie_breakers)
    return CandidateRanking(keys, ranks, shares, (ranks < max_candidates) & (shares >= min_share))


def get_neighbor_keys(token_keys: Array, side: Side) -> Array:
    """Return the key of the token on one side of each token, shape [tokens]. The text wraps around.

    Args:
        token_keys: The key of each token, [tokens].
        side: Which neighbour to take.

    Returns:
        A rotation of `token_keys`.
    """
    return np.roll(token_keys, 1 if side == "previous" else -1)


class BigramCounter(FoldCounter):
    """Counts how often each candidate occurs next to each key.

    Args:
        side: Where the neighbour stands, relative to the candidate.
        neighbor_keys: The key of each token's neighbour, shape [tokens].
        candidates: The candidate of each token, shape [tokens].
        folds: The fold of each token, shape [tokens].
        candidate_keys: The key of each candidate, shape [candidates].
        weights: What each token adds to its bigram's count, shape [tokens]. The default is 1.

    Attributes:
        neighbor_keys: The neighbour's key in each distinct bigram, shape [bigrams].
        candidates: The candidate in each distinct bigram, shape [bigrams].
        contexts: An id for each bigram's pair of keys, shape [bigrams]. The candidates of one context compete.
    """

    def __init__(
        self,
        side: Side,
        neighbor_keys: Array,
        candidates: Array,
        folds: Array,
        candidate_keys: Array,
        weights: Array | None = None,
    ) -> None:
        (self.neighbor_keys, self.candidates), bigram_ids = factorize_rows(neighbor_keys, candidates)
        super().__init__(bigram_ids, folds, len(self.candidates), weights)
        self._side = side
        self._keys = candidate_keys[self.candidates]
        _, self.contexts = factorize_rows(self.neighbor_keys, self._keys)
        self._first_positions = np.full((_FOLD_COLUMNS, len(self.candidates)), len(folds), np.int32)
        np.minimum.at(self._first_positions, (folds, bigram_ids), np.arange(len(folds), dtype=np.int32))

    def get_first_positions(self, held_out_fold: int | None) -> Array:
        """Return the position of each bigram's first token outside `held_out_fold`, shape [bigrams].

        Args:
            held_out_fold: The fold to exclude, or None to include all folds.

        Returns:
            An array reduced over the included folds.
        """
        return _select_folds(self._first_positions, held_out_fold).min(axis=0)

    def build_table(self, indices: Array, key_hashes: Array, ranks: Array, counts: Array, shares: Array) -> HashTable:
        """Build a table that maps a pair of keys, in text order, to a candidate.

        Args:
            indices: The bigrams to store, shape [rows]. Rows with equal hashes keep this order.
            key_hashes: The hash of each key, shape [keys].
            ranks: The rank to store for each row, shape [rows].
            counts: The count to store for each row, shape [rows].
            shares: The share of its context to store for each row, shape [rows].

        Returns:
            A table whose columns are the rank, the quantized count and the quantized share.
        """
        neighbor_hashes = key_hashes[self.neighbor_keys[indices]]
        word_hashes = key_hashes[self._keys[indices]]
        if self._side == "previous":
            hashes = hash_pairs(neighbor_hashes, word_hashes)
        else:
            hashes = hash_pairs(word_hashes, neighbor_hashes)
        rows = np.stack([ranks, quantize_counts(counts), np.round(SHARE_STEPS * shares)], axis=1)
        return HashTable.from_unsorted(hashes, rows.astype(np.uint8))


def build_vocabulary_table(hashes: Array, frequencies: Array, vocabulary_size: int) -> HashTable:
    """Assign embedding ids to the most frequent words.

    Args:
        hashes: The hash of each word, shape [words].
        frequencies: The frequency of each word, shape [words].
        vocabulary_size: The number of embeddings. Id 0 is reserved for words outside the vocabulary.

    Returns:
        A table from a word's hash to its id.
    """
    indices = np.argsort(-frequencies, kind="stable")[: vocabulary_size - 1]
    return HashTable.from_unsorted(hashes[indices], np.arange(1, len(indices) + 1, dtype=np.uint32)[:, None])
