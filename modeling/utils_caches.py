"""A bounded cache for batched functions whose result for one key does not depend on the other keys."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from .utils_arrays import Array

Key = TypeVar("Key", bound=Hashable)

_MAX_RECORDS = 1 << 16


class RecordCache(Generic[Key]):
    """Memoizes a batched function key by key. When it is full, it is emptied. Several threads may share it.

    Args:
        compute: Maps a list of keys to arrays whose first axis follows the keys.
        max_records: The number of keys above which the cache is emptied.
    """

    def __init__(self, compute: Callable[[list[Key]], Sequence[Array]], max_records: int = _MAX_RECORDS) -> None:
        self._compute = compute
        self._max_records = max_records
        self._records: dict[Key, bytes] = {}
        self._record_type: np.dtype[np.void] | None = None

    def __call__(self, keys: list[Key]) -> list[Array]:
        """Return the arrays that `compute(keys)` would return."""
        if not keys:
            return list(self._compute(keys))
        if len(self._records) > self._max_records:
            self._records = {}
        records = self._records
        if missing_keys := [key for key in keys if key not in records]:
            arrays = self._compute(missing_keys)
            if self._record_type is None:
                self._record_type = np.dtype([("", array.dtype, array.shape[1:]) for array in arrays], align=True)
            packed = np.zeros(len(missing_keys), self._record_type)
            for name, array in zip(self._record_type.names or (), arrays, strict=True):
                packed[name] = array
            records.update(zip(missing_keys, packed.view(f"V{packed.itemsize}").tolist(), strict=True))
        packed = np.frombuffer(bytearray().join(map(records.__getitem__, keys)), self._record_type)
        return [np.ascontiguousarray(packed[name]) for name in packed.dtype.names or ()]
