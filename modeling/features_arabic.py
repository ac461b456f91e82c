"""Encode windows of Arabic as either diacritizer's inputs, for training and inference alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from .features_constraints import compute_allowed_marks
from .lexicon_arabic import NEIGHBOUR_FEATURE_COUNT, SPELLING_FEATURE_COUNT, ArabicLexicon
from .lexicon_tables import MAX_LETTERS
from .text_arabic import GAP_FEATURE_COUNT, MARK_CLASSES, Spelling, extract_gap_features, normalize_arabic_word
from .text_chunks import split_word_chunks
from .text_styles import STYLES
from .text_windows import Window
from .utils_arrays import (
    Alphabet,
    Array,
    ModelInputs,
    compute_lengths,
    compute_offsets,
    factorize,
    roll_rows,
)

# Each gap has one more feature, for the edge of a window.
WORD_FEATURE_COUNT = SPELLING_FEATURE_COUNT + NEIGHBOUR_FEATURE_COUNT + 2 * (GAP_FEATURE_COUNT + 1) + len(STYLES)

# The word boundary of Alnajjar et al. (2020). One also opens and closes each chunk.
BOUNDARY = "_"
CHUNK_PUNCTUATION = ".:،"
_STYLE_ONE_HOT = np.eye(len(STYLES), dtype=np.float32)


def _flatten_hints(hints: Array, lengths: Array) -> Array:
    """Convert [words, slots, MAX_LETTERS] to [letters of all words, slots]."""
    is_letter = np.arange(lengths.max(initial=MAX_LETTERS)) < lengths[:, None]
    letter_hints = hints.transpose(0, 2, 1)[is_letter[:, :MAX_LETTERS]]
    if is_letter.shape[1] == MAX_LETTERS:
        return letter_hints.astype(np.int64)
    # Letters past MAX_LETTERS have no hints.
    padded_hints = np.zeros((lengths.sum(), hints.shape[1]), np.int64)
    padded_hints[is_letter.nonzero()[1] < MAX_LETTERS] = letter_hints
    return padded_hints


def _encode_gaps(gaps: list[str], window_starts: Array, window_ends: Array) -> list[Array]:
    """Return the features of the gap before each word and of the gap after it: [words, GAP_FEATURE_COUNT + 1]."""
    distinct_gaps, gap_indices = factorize(gaps)
    features = np.frombuffer(b"".join([extract_gap_features(gap) + b"\0" for gap in distinct_gaps]), np.uint8)
    after = features.reshape(-1, GAP_FEATURE_COUNT + 1)[gap_indices]
    before = roll_rows(after, 1)
    before[window_starts] = 0
    before[window_starts, -1] = 1
    after[window_ends, -1] = 1
    return [before, after]


@dataclass(frozen=True)
class ArabicFeatureEncoder:
    """Builds the tagger's inputs. The letter GRU reads each distinct spelling once.

    Attributes:
        alphabet: The input vocabulary.
        lexicon: The source of hints and word features.
        chunk_words: The maximum number of words that are read together, or 0 for whole windows.
    """

    alphabet: Alphabet
    lexicon: ArabicLexicon
    chunk_words: int

    def __call__(self, windows: Sequence[Window], style: str) -> ModelInputs:
        """Normalize the words of `windows`, and `encode` them all in one of `STYLES`."""
        words, spelling_indices = factorize([word for window in windows for word in window.words])
        spellings = list(map(normalize_arabic_word, words))
        style_ids = np.full(len(spelling_indices), STYLES.index(style))
        return self.encode(spellings, spelling_indices, [window.gaps for window in windows], style_ids)

    def encode(
        self, spellings: list[Spelling], spelling_indices: Array, window_gaps: list[list[str]], style_ids: Array
    ) -> ModelInputs:
        """Encode normalized words.

        Args:
            spellings: The distinct spellings.
            spelling_indices: Each running word's index in `spellings`, [words].
            window_gaps: For each window, the text after each of its words.
            style_ids: Each running word's index in `STYLES`, [words].

        Returns:
            The arguments of `TaggerForDiacritization.forward`, which documents their shapes.
        """
        if self.chunk_words:
            window_gaps = [gaps[span] for gaps in window_gaps for span in split_word_chunks(gaps, self.chunk_words)]
        window_lengths = np.array([len(gaps) for gaps in window_gaps if gaps], np.int64)
        window_starts = compute_offsets(window_lengths)
        window_ends = window_starts + window_lengths - 1

        segments = [spelling.letters for spelling in spellings]
        segment_lengths = compute_lengths(segments)
        word_lengths = segment_lengths[spelling_indices]
        lookup = self.lexicon.lookup_features(spellings)
        neighbour_hints, pair_features = self.lexicon.lookup_neighbours(
            lookup, spelling_indices, window_starts, window_ends
        )
        word_features = [
            lookup.features[spelling_indices],
            pair_features,
            *_encode_gaps(list(chain.from_iterable(window_gaps)), window_starts, window_ends),
            _STYLE_ONE_HOT[style_ids],
        ]
        return {
            "input_ids": self.alphabet.encode(segments),
            "segment_lengths": segment_lengths,
            "word_starts": compute_offsets(segment_lengths)[spelling_indices],
            "word_lengths": word_lengths,
            "window_lengths": window_lengths,
            "letter_hints": _flatten_hints(lookup.hints, segment_lengths),
            "segment_features": lookup.features,
            "word_ids": lookup.ids[spelling_indices],
            "word_features": np.concatenate(word_features, axis=1, dtype=np.float32),
            "neighbour_hints": _flatten_hints(neighbour_hints, word_lengths),
        }


@dataclass(frozen=True)
class ArabicChunkEncoder:
    """Builds the encoder-decoder's inputs: chunks of a few words, padded to the longest.

    Attributes:
        alphabet: The vocabulary of both the encoder and the decoder.
        chunk_words: The maximum number of words in a chunk, or 0 for whole lines.
    """

    alphabet: Alphabet
    chunk_words: int

    def __call__(self, windows: Sequence[Window], style: str) -> ModelInputs:
        """Encode `windows` with the marks that decoding may choose. The model has one style, so `style` is unused."""
        window_letters = [[normalize_arabic_word(word).letters for word in window.words] for window in windows]
        inputs = self.encode(self.build_chunks(window_letters, [window.gaps for window in windows]))
        words = [word for window in windows for word in window.words]
        allowed_marks = np.zeros((*inputs["input_ids"].shape, len(MARK_CLASSES)), bool)
        allowed_marks[..., 0] = True
        allowed_marks[inputs["is_letter"]] = compute_allowed_marks(words, partial=True)
        return inputs | {"allowed_marks": allowed_marks}

    def encode(self, chunks: list[str]) -> ModelInputs:
        """Return `input_ids` and `is_letter`, [chunks, longest], and `lengths`, [chunks].

        Args:
            chunks: Strings of Arabic text.

        Returns:
            The arrays by the names of the network's parameters.
        """
        input_ids = self.pad(chunks)
        lengths = compute_lengths(chunks)
        is_character = np.arange(input_ids.shape[1]) < lengths[:, None]
        is_letter = is_character & ~np.isin(input_ids, self.alphabet.encode([BOUNDARY, CHUNK_PUNCTUATION]))
        return {"input_ids": input_ids, "lengths": lengths, "is_letter": is_letter}

    def build_chunks(self, window_words: list[list[str]], window_gaps: list[list[str]]) -> list[str]:
        """Join words into chunks.

        Args:
            window_words: The words of each window, with or without marks.
            window_gaps: For each window, the text after each of its words.

        Returns:
            The chunks of all windows, with `BOUNDARY` around each word and its punctuation.
        """
        chunks = []
        for words, gaps in zip(window_words, window_gaps, strict=True):
            punctuation = ("".join(sign for sign in CHUNK_PUNCTUATION if sign in gap) for gap in gaps)
            tokens = [word + signs + BOUNDARY for word, signs in zip(words, punctuation, strict=True)]
            chunks += [BOUNDARY + "".join(tokens[span]) for span in split_word_chunks(gaps, self.chunk_words)]
        return chunks

    def pad(self, chunks: list[str]) -> Array:
        """Return the ids of each chunk's characters, [chunks, longest], padded with the blank.

        Args:
            chunks: Strings of Arabic text.

        Returns:
            An int64 array.
        """
        lengths = compute_lengths(chunks)
        ids = np.zeros((len(chunks), lengths.max(initial=0)), np.int64)
        ids[np.arange(ids.shape[1]) < lengths[:, None]] = self.alphabet.encode(chunks)
        return ids
