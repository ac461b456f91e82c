"""Pair the words of a Judeo-Arabic text with those of an Arabic-script edition, by edit distance."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ...modeling.text_hebrew import normalize_hebrew_word, split_hebrew_words
from ...modeling.text_letters import get_standard_letters, strip_dot_marks

# Terner et al. keep a pair whose edit distance is at most half the length of the longer word.
MAX_DISTANCE = 0.5
_ANCHOR_LENGTH = 3
# A more frequent n-gram has only its k-th occurrences matched with each other.
_MAX_MATCHES_PER_NGRAM = 16
# The largest dynamic-programming table. Longer texts are first split at anchors.
_MAX_CELLS = 20_000_000

IndexPair = tuple[int, int]  # into the source and the target


@lru_cache(maxsize=1 << 18)
def extract_token_letters(token: str) -> str:
    """Return the undotted Hebrew letters of a white-space `token`, or "" unless it holds exactly one word.

    Args:
        token: A white-space token.

    Returns:
        The letters, without dots or gershayim.
    """
    words, _ = split_hebrew_words(token)
    return strip_dot_marks(normalize_hebrew_word(words[0])) if len(words) == 1 else ""


def _align_segment(source: list[str], target: list[str]) -> list[IndexPair]:
    """Find the monotonic pairing with the highest total similarity."""
    if not source or not target:
        return []
    distances = cdist(source, target, scorer=Levenshtein.normalized_distance, dtype=np.float32)
    gains = np.where(distances <= MAX_DISTANCE, 1 - distances, -1)
    totals = np.zeros((len(source) + 1, len(target) + 1), np.float32)
    for row in range(len(source)):
        totals[row + 1, 1:] = np.maximum.accumulate(np.maximum(totals[row, 1:], totals[row, :-1] + gains[row]))
    pairs = []
    row, column = len(source), len(target)
    while row and column:
        if totals[row, column] == totals[row - 1, column]:
            row -= 1
        elif totals[row, column] == totals[row, column - 1]:
            column -= 1
        else:
            row -= 1
            column -= 1
            pairs.append((row, column))
    return pairs[::-1]


def _list_ngrams(words: list[str]) -> list[str]:
    """Return the n-gram at each index, as a string, since the garbage collector would scan that many tuples."""
    return list(map(" ".join, zip(*(words[offset:] for offset in range(_ANCHOR_LENGTH)), strict=False)))


def _index_ngrams(ngrams: list[str], selected: set[str]) -> dict[str, list[int]]:
    indices = defaultdict(list)
    for index, ngram in enumerate(ngrams):
        if ngram in selected:
            indices[ngram].append(index)
    return indices


def _match_ngrams(source: list[str], target: list[str], allow_repeats: bool) -> list[IndexPair]:
    """Pair the positions of the n-grams that both texts have; without `allow_repeats`, only of the unique ones."""
    source_ngrams = _list_ngrams(source)
    target_ngrams = _list_ngrams(target)
    shared = {ngram for ngram in set(source_ngrams).intersection(target_ngrams) if all(ngram.split(" "))}
    indices_in_target = _index_ngrams(target_ngrams, shared)
    matches: list[IndexPair] = []
    for ngram, source_indices in _index_ngrams(source_ngrams, shared).items():
        target_indices = indices_in_target[ngram]
        if len(source_indices) * len(target_indices) <= (_MAX_MATCHES_PER_NGRAM if allow_repeats else 1):
            matches += product(source_indices, target_indices)
        elif allow_repeats:
            matches += zip(source_indices, target_indices, strict=False)
    # With descending target indices, an increasing subsequence holds each source index at most once.
    return sorted(matches, key=lambda match: (match[0], -match[1]))


def _find_longest_chain(matches: list[IndexPair]) -> list[IndexPair]:
    """Return the longest subsequence of `matches` whose target indices increase."""
    chain_ends: list[int] = []  # for each length, the match that ends such a chain at the lowest target index
    predecessors = []
    for match_index, (_, target_index) in enumerate(matches):
        length = bisect_left(chain_ends, target_index, key=lambda end: matches[end][1])
        predecessors.append(chain_ends[length - 1] if length else -1)
        chain_ends[length : length + 1] = [match_index]
    chain = []
    match_index = chain_ends[-1] if chain_ends else -1
    while match_index >= 0:
        chain.append(matches[match_index])
        match_index = predecessors[match_index]
    return chain[::-1]


def _align_long_texts(source: list[str], target: list[str], anchor_passes: tuple[bool, ...]) -> Iterator[IndexPair]:
    """Split at anchors until the segments fit the table. Each pass has its value of `allow_repeats`."""
    if len(source) * len(target) <= _MAX_CELLS:
        yield from _align_segment(source, target)
    elif anchor_passes:
        anchors = _find_longest_chain(_match_ngrams(source, target, anchor_passes[0]))
        boundaries = [(0, 0), *anchors, (len(source), len(target))]
        for (source_start, target_start), (source_stop, target_stop) in pairwise(boundaries):
            if (
                source_stop - source_start == target_stop - target_start == 1
                and source[source_start] == target[target_start]
            ):
                # Most segments are the first word of an anchor, directly before the next anchor.
                yield source_start, target_start
                continue
            segments = source[source_start:source_stop], target[target_start:target_stop]
            for source_index, target_index in _align_long_texts(*segments, anchor_passes[1:]):
                yield source_start + source_index, target_start + target_index


def align_keys(source: list[str], target: list[str]) -> list[int | None]:
    """Align two sequences of words that are in the same alphabet.

    Args:
        source: The first text's words. An empty one is never paired.
        target: The second text's words.

    Returns:
        For each source word, the index of its target word, or None if no similar word is at its position.
    """
    indices: list[int | None] = [None] * len(source)
    # A text that repeats itself has no unique n-grams, so the second pass takes repeated ones too.
    for source_index, target_index in _align_long_texts(source, target, anchor_passes=(False, True)):
        if source[source_index]:
            indices[source_index] = target_index
    return indices


def align_readings(tokens: list[str], hebrew: list[bool], arabic: list[str]) -> list[str]:
    """Find each token's word in an edition.

    Args:
        tokens: The white-space tokens of the Judeo-Arabic text.
        hebrew: Whether each token is Hebrew.
        arabic: The words of the edition.

    Returns:
        Each token's Arabic word, or "" if it is Hebrew or has none.
    """
    source = ["" if flag else extract_token_letters(token) for token, flag in zip(tokens, hebrew, strict=True)]
    target = [get_standard_letters(word) for word in arabic]
    return ["" if index is None else arabic[index] for index in align_keys(source, target)]
