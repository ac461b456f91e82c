"""Index ragged arrays: sequences of different lengths that are concatenated into one flat array."""

from collections.abc import Hashable, Sequence, Sized
from typing import Any, TypeVar

import numpy as np

Array = np.ndarray[Any, Any]
ModelInputs = dict[str, Array]
Item = TypeVar("Item", bound=Hashable)


def compute_offsets(lengths: Array) -> Array:
    """Return the index at which each sequence starts in the flat array, given their `lengths` [sequences].

    Args:
        lengths: The length of each sequence.

    Returns:
        The exclusive cumulative sum, [sequences].
    """
    return lengths.cumsum() - lengths


def expand_spans(starts: Array, lengths: Array) -> Array:
    """List the indices that spans cover.

    Args:
        starts: The first index of each span, [spans].
        lengths: The length of each span, [spans].

    Returns:
        The indices of all spans, concatenated, [lengths.sum()].
    """
    shifts = (starts - compute_offsets(lengths)).repeat(lengths)
    return shifts + np.arange(len(shifts))


def find_run_starts(values: Array) -> Array:
    """Return a mask of the `values` [n] that differ from their predecessor. The first is always set.

    Args:
        values: A one-dimensional array.

    Returns:
        Booleans, [n].
    """
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def roll_rows(rows: Array, shift: int) -> Array:
    """Return `np.roll(rows, shift, axis=0)`, which itself takes several times as long on a short text.

    Args:
        rows: An array with at least one dimension.
        shift: The number of rows by which to rotate.

    Returns:
        A new array of the same shape.
    """
    return np.concatenate([rows[-shift:], rows[:-shift]])


def compute_lengths(items: Sequence[Sized]) -> Array:
    """Return the length of each of `items`, as int64 [items].

    Args:
        items: Strings or other sized objects.

    Returns:
        The lengths, in the order of `items`.
    """
    return np.fromiter(map(len, items), np.int64, len(items))


def factorize(items: Sequence[Item]) -> tuple[list[Item], Array]:
    """Deduplicate a sequence, as `pandas.factorize` does.

    Args:
        items: Hashable values.

    Returns:
        The distinct items in order of first occurrence, and each item's index among them, [items].
    """
    indices = {item: index for index, item in enumerate(dict.fromkeys(items))}
    return list(indices), np.fromiter(map(indices.__getitem__, items), np.int64, len(items))


class Alphabet:
    """A character vocabulary that encodes a whole batch at once, without importing `tokenizers`.

    Args:
        vocabulary: Token ids by token. Id 0 is the CTC blank, which also stands for unknown characters.
    """

    def __init__(self, vocabulary: dict[str, int]) -> None:
        self.ids = {token: token_id for token, token_id in vocabulary.items() if len(token) == 1}
        # The tokenizer's unknown token follows the last character, and is not one of the model's classes.
        self.characters = [""] * (max(self.ids.values()) + 1)
        # The last entry stays 0, for all higher code points.
        self._ids_by_code_point = np.zeros(max(map(ord, self.ids)) + 2, np.int64)
        for character, token_id in self.ids.items():
            self.characters[token_id] = character
            self._ids_by_code_point[ord(character)] = token_id
        self._code_points = np.array([ord(character or "\0") for character in self.characters], "<u4")

    def __len__(self) -> int:
        return len(self.characters)

    def encode(self, strings: list[str]) -> Array:
        """Return the ids of the characters of all `strings`, concatenated, [characters].

        Args:
            strings: The strings to encode.

        Returns:
            One id for each code point.
        """
        code_points = np.frombuffer("".join(strings).encode("utf-32-le"), "<u4")
        return self._ids_by_code_point.take(code_points, mode="clip")

    def decode(self, ids: Array) -> str:
        """Return the characters of `ids` [characters]. A blank or special token becomes U+0000.

        Args:
            ids: Vocabulary ids.

        Returns:
            One character for each id.
        """
        return self._code_points[ids].tobytes().decode("utf-32-le")
