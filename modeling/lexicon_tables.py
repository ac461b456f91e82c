"""Count tables keyed by hashes of words, and the file that stores them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO, NamedTuple, Self
from zipfile import BadZipFile
from zlib import crc32
from zlib import error as ZlibError

import numpy as np
from numpy.lib.npyio import NpzFile

from .utils_arrays import Array

LEXICON_FILE = "lexicon.npz"
# A reading's row ends with one hint for each of its first MAX_LETTERS letters.
MAX_LETTERS = 14
# A fraction is stored as an integer from 0 to SHARE_STEPS.
SHARE_STEPS = 8
# Divisors that bring a word's and a word pair's quantized count to about the range 0 to 2.
WORD_COUNT_SCALE = 25
PAIR_COUNT_SCALE = 15
# Added to a total count, so that a single occurrence does not have a share of 1.
COUNT_SMOOTHING = 0.5

_QUANTIZATION_STEPS = 5  # for each factor of e
# What zipfile, zlib and NumPy's header parser raise for damaged data.
_ARCHIVE_ERRORS = (
    BadZipFile,
    ZlibError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    ValueError,
)
_MIN_SORTED_SEARCH_KEYS = 500
_PAIR_HASH_MULTIPLIER = np.uint32(0x9E3779B1)


def hash_keys(keys: Iterable[str]) -> Array:
    """Return the CRC-32 of each key, as uint32 [keys].

    Args:
        keys: Strings, which are hashed as UTF-8.

    Returns:
        The hashes, in the order of `keys`.
    """
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32)


def hash_pairs(first: Array, second: Array) -> Array:
    """Combine two arrays of word hashes into the hashes of the ordered pairs.

    Args:
        first: The hashes of the first words, uint32 [pairs].
        second: The hashes of the second words, uint32 [pairs].

    Returns:
        The pair hashes, uint32 [pairs].
    """
    return first * _PAIR_HASH_MULTIPLIER + second


def quantize_counts(counts: Array) -> Array:
    """Return `counts` on a logarithmic scale, as uint8.

    Args:
        counts: Non-negative counts of any shape.

    Returns:
        Codes of the same shape.
    """
    return np.round(_QUANTIZATION_STEPS * np.log1p(counts)).astype(np.uint8)


def dequantize_counts(codes: Array) -> Array:
    """Invert `quantize_counts`, up to its rounding.

    Args:
        codes: A result of `quantize_counts`.

    Returns:
        Approximate counts of the same shape, as float32.
    """
    return np.expm1(np.divide(codes, _QUANTIZATION_STEPS, dtype=np.float32))


class HashTable(NamedTuple):
    """Rows of small integers under sorted hashes.

    Attributes:
        hashes: Sorted uint32 hashes, [rows].
        rows: The values, [rows, columns]. Rows that share a hash are in order of preference.
    """

    hashes: Array
    rows: Array

    @classmethod
    def from_unsorted(cls, hashes: Array, rows: Array) -> "HashTable":
        """Build a table from unsorted `hashes` and their `rows`. Rows that share a hash keep their order.

        Args:
            hashes: The key hashes, [rows].
            rows: The values, [rows, columns].

        Returns:
            A table that is sorted by hash.
        """
        order = np.argsort(hashes, kind="stable")
        return cls(hashes[order], rows[order])

    def _search(self, hashes: Array) -> Array:
        if len(hashes) < _MIN_SORTED_SEARCH_KEYS:
            return self.hashes.searchsorted(hashes)
        # Keys in ascending order cause far fewer cache misses.
        order = hashes.argsort()
        indices = np.empty_like(order)
        indices[order] = self.hashes.searchsorted(hashes[order])
        return indices

    def find_many(self, hashes: Array, count: int) -> Array:
        """Look up several rows for each hash.

        Args:
            hashes: The hashes to look up, [keys].
            count: The maximum number of rows for each.

        Returns:
            The rows, [keys, count, columns], padded with zeros.
        """
        if not len(self.hashes):
            return np.zeros((len(hashes), count, self.rows.shape[1]), self.rows.dtype)
        indices = self._search(hashes)[:, None] + np.arange(count)
        rows = self.rows.take(indices, axis=0, mode="clip")
        is_missing = (self.hashes.take(indices, mode="clip") != hashes[:, None]) | (indices >= len(self.hashes))
        rows[is_missing] = 0
        return rows

    def find(self, hashes: Array) -> Array:
        """Return the first row for each hash, [keys, columns], or zeros where there is none.

        Args:
            hashes: The hashes to look up, [keys].

        Returns:
            An array with the dtype of the table's rows.
        """
        if not len(self.hashes):
            return np.zeros((len(hashes), self.rows.shape[1]), self.rows.dtype)
        indices = self._search(hashes)
        rows = self.rows.take(indices, axis=0, mode="clip")
        rows[self.hashes.take(indices, mode="clip") != hashes] = 0
        return rows


@dataclass(frozen=True)
class Lexicon:
    """The base class of lexicons. Each field is a `HashTable`; one that defaults to None is optional."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write all tables to the NumPy archive at `path`.

        Args:
            path: The `.npz` file to write.
        """
        Path(path).write_bytes(self._archive)

    @cached_property
    def _archive(self) -> bytes:
        # Cached, because training saves the same lexicon with every checkpoint.
        arrays = {}
        for field in fields(self):
            table = getattr(self, field.name)
            if table is None:
                continue
            # The byte planes of the hashes' differences compress far better than the hashes.
            differences = np.diff(table.hashes, prepend=np.uint32(0)).astype("<u4")
            arrays[f"{field.name}.steps"] = differences.view(np.uint8).reshape(-1, 4).T.copy()
            arrays[f"{field.name}.rows"] = table.rows
        file = BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read the lexicon that `save` wrote to `path`. A damaged file raises ValueError.

        Args:
            path: The `.npz` file to read.

        Returns:
            The lexicon.
        """
        with Path(path).open("rb") as file:
            try:
                return cls(**cls._read_tables(file))
            except _ARCHIVE_ERRORS as error:
                raise ValueError(f"{path} is damaged ({error}); copy or download it again") from error

    @classmethod
    def _read_tables(cls, file: BinaryIO) -> dict[str, HashTable]:
        tables = {}
        with NpzFile(file, allow_pickle=False) as arrays:
            for field in fields(cls):
                if field.default is None and f"{field.name}.rows" not in arrays:
                    continue
                differences = np.stack(list(arrays[f"{field.name}.steps"]), axis=1).view("<u4").ravel()
                tables[field.name] = HashTable(np.cumsum(differences, dtype=np.uint32), arrays[f"{field.name}.rows"])
        return tables
