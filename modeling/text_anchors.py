"""Find a word again after the text around it has changed. The editor's `anchors.js` is the same algorithm."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from .text_windows import BRACKETS

_BRACKET = re.compile(f"[{BRACKETS}]")
_EXACT_NEIGHBOUR_SCORE = 2
_SHIFTED_NEIGHBOUR_SCORE = 1


def remove_brackets(text: str) -> str:
    """Return `text` without editorial brackets.

    Args:
        text: Text in any script.

    Returns:
        The remaining characters, in order.
    """
    return _BRACKET.sub("", text)


class Anchor(NamedTuple):
    """One occurrence of a word.

    Attributes:
        source: The word as typed.
        word_index: Its index among the words of its document.
        word_count: The number of words that the document had.
        before: The preceding words, nearest first.
        after: The following words, nearest first.
    """

    source: str
    word_index: int
    word_count: int
    before: Sequence[str]
    after: Sequence[str]


class AnchorResolver:
    """Locates anchors in the current version of a document.

    Args:
        words: All words of the document, as typed.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words

    @cached_property
    def _indices_by_word(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, word in enumerate(self._words):
            indices.setdefault(remove_brackets(word), []).append(index)
        return indices

    def _get_word(self, index: int) -> str:
        return self._words[index] if 0 <= index < len(self._words) else ""

    def _score_context(self, anchor: Anchor, index: int) -> int:
        score = 0
        for neighbours, direction in ((anchor.before, -1), (anchor.after, 1)):
            for distance, neighbour in enumerate(neighbours, start=1):
                expected_index = index + direction * distance
                if self._get_word(expected_index) == neighbour:
                    score += _EXACT_NEIGHBOUR_SCORE
                elif any(
                    other != index and self._get_word(other) == neighbour
                    for other in (expected_index - 1, expected_index + 1)
                ):
                    score += _SHIFTED_NEIGHBOUR_SCORE
        return score

    def _select_best(self, anchor: Anchor, indices: Iterable[int], expected_indices: Sequence[int]) -> int | None:
        """Return the index with the best context, if it has at least half of the maximum score."""
        min_score = len(anchor.before) + len(anchor.after)
        ranks = {}
        for index in indices:
            score = self._score_context(anchor, index)
            if score >= min_score:
                ranks[index] = (-score, min(abs(index - expected) for expected in expected_indices))
        return min(ranks, key=ranks.__getitem__, default=None)

    def resolve(self, anchor: Anchor) -> int | None:
        """Locate one anchor.

        Args:
            anchor: A word of this or an earlier version of the document.

        Returns:
            The word's current index, or None if the word or most of its context has changed.
        """
        word = remove_brackets(anchor.source)
        # After edits on one side only, a word keeps its distance from the start or from the end.
        expected_indices = (anchor.word_index, anchor.word_index + len(self._words) - anchor.word_count)
        candidates = [index for index in expected_indices if word and remove_brackets(self._get_word(index)) == word]
        index = self._select_best(anchor, candidates, expected_indices)
        if index is not None or not (anchor.before or anchor.after):
            return index
        return self._select_best(anchor, self._indices_by_word.get(word, []), expected_indices)
