"""Align runs of a text's words with the Bible, by extending matches of three words in both directions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..modeling.text_hebrew import APOSTROPHES
from .index import SEED_WORD_COUNT, CitationIndex
from .keys import compute_stem_key, compute_word_keys

# Costs in nats, which are subtracted from the surprisal of a matched word.
_PLENE_COST = 0.5
_DEFECTIVE_COST = 2.5
_FIRST_AFFIX_COST = 2.5
_AFFIX_COST = 5.0
_ABBREVIATION_COST = 4.0
_EDIT_COST = 7.0
# A word that is usually Arabic and is not spelled as in the Bible is a chance match.
_ARABIC_COST = 6.0
_ARABIC_SPELLING = re.compile(f"^[ופ]?(?:[בכ]?אל|לל)...|[גדטכצת][{APOSTROPHES}].|\N{HEBREW POINT RAFE}")
# Text words and Bible words skipped by a substitution, an insertion, an omission, or a different word division.
_EDITS = ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (0, 2), (2, 2), (2, 0))
# Against a longer match at the same words, a seed that is shorter by more than this cannot win.
_MAX_SEED_DEFICIT = 1


class Pair(NamedTuple):
    """A word of the text, the Bible position that it matches, and the evidence that this gives, in nats."""

    word_index: int
    position: int
    evidence: float


Alignment = list[Pair]


class Aligner:
    """Aligns one text.

    Args:
        index: The citation index.
        words: The text's words, as typed.
    """

    def __init__(self, index: CitationIndex, words: Sequence[str]) -> None:
        self.index = index
        self.words = words
        self._stem_keys = list(map(compute_stem_key, words))
        self._exact, self._skeletons, self._stems, self._initials, self._lengths = index.key_columns
        self._backgrounds: dict[int, tuple[float, bool]] = {}

    def get_background(self, word_index: int) -> tuple[float, bool]:
        """Return the surprisal of the word at `word_index`, and whether it is usually Arabic.

        Args:
            word_index: The index of a word in the text.

        Returns:
            The cached result of `CitationIndex.get_background`.
        """
        if word_index not in self._backgrounds:
            self._backgrounds[word_index] = self.index.get_background(compute_word_keys(self.words[word_index]).exact)
        return self._backgrounds[word_index]

    def _match_word(self, word_index: int, position: int, affix_cost: float = _AFFIX_COST) -> Pair | None:
        if not (0 <= word_index < len(self.words) and 0 <= position < len(self._stems)):
            return None
        word = self.words[word_index]
        has_same_stem = self._stem_keys[word_index] == self._stems[position]
        if not has_same_stem and word[-1] not in APOSTROPHES:
            return None
        keys = compute_word_keys(word)
        surprisal, is_arabic = self.get_background(word_index)
        if keys.exact == self._exact[position]:
            return Pair(word_index, position, surprisal)
        if keys.skeleton == self._skeletons[position]:
            cost = _PLENE_COST if keys.length > self._lengths[position] else _DEFECTIVE_COST
        elif has_same_stem:
            cost = affix_cost
            # A rare Arabic word is not in the background table, but has the article or a dot.
            is_arabic = is_arabic or _ARABIC_SPELLING.search(word) is not None
        elif keys.initials == self._initials[position] and keys.length < self._lengths[position]:
            cost = _ABBREVIATION_COST
        else:
            return None
        return Pair(word_index, position, surprisal - cost - _ARABIC_COST * is_arabic)

    def _match_run(self, word_index: int, position: int, step: int) -> Alignment:
        pairs = []
        while pair := self._match_word(word_index, position):
            pairs.append(pair)
            word_index += step
            position += step
        return pairs

    def _extend(self, last_pair: Pair, step: int) -> Alignment:
        """Continue from `last_pair` to the right (`step` 1) or left (-1), across edits that the next words pay for."""
        pairs = [last_pair]
        while True:
            word_index, position, _ = pairs[-1]
            run = self._match_run(word_index + step, position + step, step)
            if not run:
                run = self._match_after_edit(word_index, position, step)
            if not run:
                return pairs[1:]
            pairs += run

    def _match_after_edit(self, word_index: int, position: int, step: int) -> Alignment:
        stem_keys, stems = self._stem_keys, self._stems
        for skipped_words, skipped_positions in _EDITS:
            next_index = word_index + step * (skipped_words + 1)
            next_position = position + step * (skipped_positions + 1)
            if not (0 <= next_index < len(stem_keys) and 0 <= next_position < len(stems)):
                continue
            if stem_keys[next_index] != stems[next_position]:
                continue
            run = self._match_run(next_index, next_position, step)
            cost = _EDIT_COST + max(skipped_words, skipped_positions)
            if sum(pair.evidence for pair in run) > cost:
                return [run[0]._replace(evidence=run[0].evidence - cost), *run[1:]]
        return []

    def _find_seeds(self) -> Iterator[tuple[int, int, int]]:
        """Yield the first word index, first position and length of each maximal run of equal stem keys."""
        word_indices, positions = self.index.find_trigrams(np.array(self._stem_keys, np.uint32))
        if not len(word_indices):
            return
        diagonals = positions - word_indices
        order = np.lexsort((word_indices, diagonals))
        word_indices, diagonals = word_indices[order], diagonals[order]
        is_start = np.concatenate(([True], (np.diff(diagonals) != 0) | (np.diff(word_indices) != 1)))
        starts = np.flatnonzero(is_start)
        trigram_counts = np.diff(starts, append=len(word_indices))

        longest_counts = np.zeros(len(self.words), int)
        np.maximum.at(longest_counts, word_indices, np.repeat(trigram_counts, trigram_counts))
        rival_counts = np.minimum.reduceat(longest_counts[word_indices], starts)
        is_kept = trigram_counts >= rival_counts - _MAX_SEED_DEFICIT
        first_indices = word_indices[starts[is_kept]]
        first_positions = first_indices + diagonals[starts[is_kept]]
        lengths = trigram_counts[is_kept] + SEED_WORD_COUNT - 1
        yield from zip(first_indices.tolist(), first_positions.tolist(), lengths.tolist(), strict=True)

    def find_alignments(self) -> list[Alignment]:
        """Return every distinct alignment of at least three words. Alignments may overlap."""
        alignments = {}
        for word_index, position, length in self._find_seeds():
            matches = (self._match_word(word_index + offset, position + offset) for offset in range(length))
            seed = [pair for pair in matches if pair]
            if len(seed) < length or sum(pair.evidence for pair in seed) < _EDIT_COST:
                continue
            pairs = [*reversed(self._extend(seed[0], -1)), *seed, *self._extend(seed[-1], 1)]
            pairs = self._trim(pairs)
            if len(pairs) >= SEED_WORD_COUNT:
                alignments[pairs[0].word_index, pairs[0].position, len(pairs)] = pairs
        return list(alignments.values())

    def _trim(self, pairs: Alignment) -> Alignment:
        """Drop chance matches at either end, and allow the first word the prefix that its sentence gives it."""
        while pairs and pairs[-1].evidence <= 0:
            pairs.pop()
        while pairs:
            first = self._match_word(pairs[0].word_index, pairs[0].position, _FIRST_AFFIX_COST)
            if len(pairs) > 1 and pairs[1][:2] == (pairs[0].word_index + 1, pairs[0].position + 1) and first:
                pairs[0] = first
            if pairs[0].evidence > 0:
                break
            del pairs[0]
        return pairs
