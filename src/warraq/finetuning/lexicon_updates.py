"""Add a user's counts to a lexicon's tables."""

from collections import Counter

import numpy as np

from ..modeling.lexicon_tables import MAX_LETTERS, HashTable, dequantize_counts, hash_keys, quantize_counts
from ..modeling.utils_arrays import Array, factorize
from ..training.lexicon_builder import rank_within_groups


def _replace_rows(table: HashTable, hashes: Array, rows: Array) -> HashTable:
    is_kept = ~np.isin(table.hashes, hashes)
    return HashTable.from_unsorted(
        np.concatenate([table.hashes[is_kept], hashes]), np.vstack([table.rows[is_kept], rows])
    )


def add_readings(
    table: HashTable, counts: Counter[tuple[str, bytes]], weight: float, max_readings: int, rerank: bool
) -> HashTable:
    """Add counts to a table whose rows are count columns followed by letter hints.

    Args:
        table: The table to copy.
        counts: How often each (lookup key, hints) pair occurs in the user's text.
        weight: Multiplies `counts`.
        max_readings: The most rows to keep for a key.
        rerank: Order a key's rows by their new counts. Otherwise the stored rows stay first and in order, since the
            bigram tables refer to them by rank.

    Returns:
        The new table.
    """
    if not counts:
        return table
    user_counts = counts.most_common()
    user_hashes = hash_keys(key for (key, _), _ in user_counts)
    is_stored = np.isin(table.hashes, user_hashes)
    stored_rows = table.rows[is_stored]
    hashes = [*table.hashes[is_stored].tolist(), *user_hashes.tolist()]
    hints = [*(row[-MAX_LETTERS:].tobytes() for row in stored_rows), *(hints for (_, hints), _ in user_counts)]
    candidates, candidate_indices = factorize(list(zip(hashes, hints, strict=True)))

    totals = np.zeros((len(candidates), table.rows.shape[1] - MAX_LETTERS))  # [candidates, count columns]
    np.add.at(totals, candidate_indices[: len(stored_rows)], dequantize_counts(stored_rows[:, :-MAX_LETTERS]))
    totals[candidate_indices[len(stored_rows) :]] += weight * np.array([[count] for _, count in user_counts])

    candidate_hashes = np.array([key_hash for key_hash, _ in candidates], np.uint32)
    candidate_hints = np.frombuffer(b"".join(hints for _, hints in candidates), np.uint8).reshape(-1, MAX_LETTERS)
    ranks = rank_within_groups(candidate_hashes, -totals[:, 0]) if rerank else rank_within_groups(candidate_hashes)
    order = np.argsort(ranks, kind="stable")[: np.count_nonzero(ranks < max_readings)]
    return _replace_rows(table, candidate_hashes[order], np.hstack([quantize_counts(totals), candidate_hints])[order])


def add_counts(table: HashTable, counts: Counter[str], column: int) -> HashTable:
    """Add counts to a table that has one row of counts for each word.

    Args:
        table: The table to copy.
        counts: How often each lookup key occurs in the user's text.
        column: The column to add to.

    Returns:
        The new table.
    """
    if not counts:
        return table
    hashes, hash_indices = np.unique(hash_keys(counts), return_inverse=True)
    totals = dequantize_counts(table.find(hashes))
    totals[:, column] += np.bincount(hash_indices, list(counts.values()), len(hashes))
    return _replace_rows(table, hashes, quantize_counts(totals))
