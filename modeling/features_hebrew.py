"""Encode windows of Judeo-Arabic as the transliterator's inputs, for training and inference alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from .lexicon_hebrew import NEIGHBOUR_FEATURE_COUNT, HebrewLexicon, HebrewLexiconFeatures, get_spelling_feature_count
from .lexicon_tables import MAX_LETTERS
from .text_chunks import split_character_chunks
from .text_hebrew import Gap, classify_gap, normalize_hebrew_word
from .text_letters import DOT, GERSHAYIM, strip_dot_marks
from .text_windows import Window
from .utils_arrays import (
    Alphabet,
    Array,
    ModelInputs,
    compute_lengths,
    compute_offsets,
    expand_spans,
    factorize,
    roll_rows,
)

# The character that stands for each kind of gap in the paper's chunks.
PUNCTUATION = {Gap.STOP: ".", Gap.COLON: ":", Gap.COMMA: ","}
_GAP_ONE_HOT = np.eye(len(Gap), dtype=np.float32)


def get_word_feature_count(format_version: int) -> int:
    """Return the width of `word_features` in a model of `format_version`.

    Args:
        format_version: The checkpoint's format version.

    Returns:
        The number of spelling, neighbour and gap features together.
    """
    return get_spelling_feature_count(format_version) + NEIGHBOUR_FEATURE_COUNT + 2 * len(Gap)


@dataclass(frozen=True)
class HebrewFeatureEncoder:
    """Builds the transliterator's inputs.

    The letter GRU reads segments. A segment is a distinct spelling, or with `chunk_size` a chunk of running text.

    Attributes:
        alphabet: The input vocabulary.
        lexicon: The source of hints and word features, or None for the paper's model.
        chunk_size: The size in characters of the paper's chunks, or 0.
    """

    alphabet: Alphabet
    lexicon: HebrewLexicon | None = None
    chunk_size: int = 0

    def __call__(self, windows: Sequence[Window]) -> ModelInputs:
        """Normalize the words of `windows`, and `encode` them."""
        spellings = [normalize_hebrew_word(word) for window in windows for word in window.words]
        return self.encode(spellings, [window.gaps for window in windows])

    def encode(self, spellings: list[str], window_gaps: list[list[str]]) -> ModelInputs:
        """Encode normalized words.

        Args:
            spellings: The running words of all windows.
            window_gaps: For each window, the text after each of its words.

        Returns:
            The arguments of `GruCtcForTransliteration.forward`, which documents their shapes.
        """
        window_lengths = np.array([len(gaps) for gaps in window_gaps if gaps], np.int64)
        distinct_gaps, gap_indices = factorize(list(chain.from_iterable(window_gaps)))
        gap_kinds = np.array([classify_gap(gap) for gap in distinct_gaps], np.int64)[gap_indices]
        if self.chunk_size:
            segments, word_starts = self._build_chunks(spellings, gap_kinds, window_lengths)
            segment_lengths = compute_lengths(segments)
        else:
            segments, segment_indices = factorize(spellings)
            segment_lengths = compute_lengths(segments)
            word_starts = compute_offsets(segment_lengths)[segment_indices]
        inputs = {
            "input_ids": self.alphabet.encode(segments),
            "segment_lengths": segment_lengths,
            "word_starts": word_starts,
            "word_lengths": compute_lengths(spellings),
            "window_lengths": window_lengths,
        }
        if self.lexicon:
            inputs |= self._encode_lexicon_features(self.lexicon, inputs, segments, segment_indices, gap_kinds)
        return inputs

    def _build_chunks(self, spellings: list[str], gap_kinds: Array, window_lengths: Array) -> tuple[list[str], Array]:
        """Return the paper's chunks, and each word's offset in their concatenation."""
        tokens = [word + PUNCTUATION.get(kind, "") for word, kind in zip(spellings, gap_kinds.tolist(), strict=True)]
        chunks = []
        for start, length in zip(compute_offsets(window_lengths), window_lengths, strict=True):
            window = tokens[start : start + length]
            chunks += [" ".join(window[span]) + " " for span in split_character_chunks(window, self.chunk_size)]
        return chunks, compute_offsets(compute_lengths(tokens) + 1)

    def _encode_lexicon_features(
        self, lexicon: HebrewLexicon, inputs: ModelInputs, segments: list[str], segment_indices: Array, gap_kinds: Array
    ) -> ModelInputs:
        keys = list(map(strip_dot_marks, segments))
        lookup = HebrewLexiconFeatures(*lexicon.feature_cache(keys))

        # Hints belong to letters, and a segment also has characters for its dots.
        input_ids = inputs["input_ids"]
        is_letter = (input_ids != self.alphabet.ids[DOT]) & (input_ids != self.alphabet.ids[GERSHAYIM])
        character_segments = np.repeat(np.arange(len(segments)), inputs["segment_lengths"])
        letter_positions = np.cumsum(is_letter) - 1 - compute_offsets(compute_lengths(keys))[character_segments]
        hints = lookup.hints[character_segments, :, np.minimum(letter_positions, MAX_LETTERS - 1)].astype(np.int64)
        hints *= (is_letter & (letter_positions < MAX_LETTERS))[:, None]  # [characters of all segments, slots]

        window_starts = compute_offsets(inputs["window_lengths"])
        window_ends = window_starts + inputs["window_lengths"] - 1
        ranks, pair_features = lexicon.lookup_neighbours(lookup.hashes[segment_indices], window_starts, window_ends)
        character_ranks = np.repeat(ranks.astype(np.int64), inputs["word_lengths"], axis=0)
        character_indices = expand_spans(inputs["word_starts"], inputs["word_lengths"])[:, None]

        previous_gap_kinds = roll_rows(gap_kinds, 1)
        previous_gap_kinds[window_starts] = Gap.EDGE
        gap_features = [_GAP_ONE_HOT[previous_gap_kinds], _GAP_ONE_HOT[gap_kinds]]
        return {
            "letter_hints": hints,
            "segment_features": lookup.features,
            "word_ids": lookup.ids[segment_indices],
            "word_features": np.hstack([lookup.features[segment_indices], pair_features, *gap_features]),
            "neighbour_hints": hints[character_indices, character_ranks - 1] * (character_ranks > 0),
        }
