"""A bounded cache for the letter GRU's outputs, which depend only on a word's spelling."""

from collections.abc import Callable, Hashable, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from ..modeling.utils_arrays import Array, compute_offsets

MAX_CACHE_BYTES = 128 << 20
_MISSING = -1


class _Storage(NamedTuple):
    """Append-only, so that a thread can read its rows without the lock."""

    rows: Array
    offsets: dict[Hashable, int]


class SpellingCache:
    """Maps a key to consecutive rows of one array. When it is full, it starts again from an empty array.

    Args:
        row_size: The number of float32 values in a row.
        max_bytes: The size of the array. Its memory is committed only as it fills.
    """

    def __init__(self, row_size: int, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._row_size = row_size
        self._capacity = max_bytes // (row_size * np.dtype(np.float32).itemsize)
        self._lock = Lock()
        self._storage = _Storage(np.empty((0, row_size), np.float32), {})
        self._used_row_count = 0

    def get_or_compute(
        self, keys: Sequence[Hashable], row_counts: Array, compute: Callable[[Array, Array, Array], None]
    ) -> tuple[Array, Array]:
        """Look up entries, and compute those that are missing. Several threads may call this at once.

        Args:
            keys: The keys of the entries.
            row_counts: The number of rows in each entry, [keys].
            compute: Takes the indices of the missing keys, the array, and their offsets in it, and fills their rows.

        Returns:
            An array [rows, row size], and the offset of each key's first row in it, [keys].
        """
        with self._lock:
            storage = self._storage
            offsets = np.array([storage.offsets.get(key, _MISSING) for key in keys], np.int64)
            missing = (offsets == _MISSING).nonzero()[0]
            if not len(missing):
                return storage.rows, offsets
            if self._used_row_count + row_counts[missing].sum() > len(storage.rows):
                capacity = max(self._capacity, int(row_counts.sum()))
                storage = self._storage = _Storage(np.empty((capacity, self._row_size), np.float32), {})
                self._used_row_count = 0
                missing = np.arange(len(keys))
            missing_row_counts = row_counts[missing]
            offsets[missing] = self._used_row_count + compute_offsets(missing_row_counts)
            self._used_row_count += int(missing_row_counts.sum())

        compute(missing, storage.rows, offsets[missing])
        with self._lock:
            missing_keys = map(keys.__getitem__, missing.tolist())
            storage.offsets.update(zip(missing_keys, offsets[missing].tolist(), strict=True))
        return storage.rows, offsets
