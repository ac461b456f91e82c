"""The transliterator's batches: windows sampled at random from a stage's sources."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from ..datasets_scripts.preprocessing.augmentation import augment_dots, strip_punctuation
from ..modeling.lexicon_hebrew import HebrewLexicon
from ..modeling.processing_collators import UNKNOWN_LANGUAGE, DataCollatorForTransliteration, TransliterationExample
from ..modeling.processing_tasks import GruCtcProcessor
from ..modeling.text_chunks import MASK
from ..modeling.text_hebrew import normalize_hebrew_word, split_hebrew_words
from ..modeling.text_letters import (
    DOT,
    DOTTED_LETTERS,
    FORMS,
    PLAIN_LETTERS,
    map_to_arabic,
    map_to_hebrew,
    strip_dot_marks,
)
from ..modeling.utils_arrays import Array, ModelInputs, expand_spans
from .batches import BatchDataset
from .corpus import FOLD_COUNT, TrainingCorpus
from .corpus_hebrew import load_hebrew_corpus
from .recipe import Source, Stage

# Search queries and captions are a few words long, and must be read as well as books.
_SHORT_WINDOW_PROBABILITY = 0.2
_MAX_SHORT_WINDOW_WORDS = 8
_DOT_AUGMENTATION_PROBABILITY = 0.7
_NO_PUNCTUATION_PROBABILITY = 0.15
_TRAILING_SPACE_PROBABILITY = 0.5
_HEBREW_LABEL_PROBABILITY = 0.3
_PRETRAINING_WORD_LENGTH = 10
_BLANK_ID = 0
_GIMEL = "\N{HEBREW LETTER GIMEL}"


class _SampledWindow(NamedTuple):
    """Consecutive words of one source. Each list has one item for each word."""

    spellings: list[str]
    gaps: list[str]
    readings: list[str]
    is_hebrew: list[bool]
    form: str
    source: Source


def _map_hebrew_word(spelling: str) -> str:
    """Return a letter-by-letter Arabic reading for a Hebrew word."""
    return map_to_arabic(strip_dot_marks(spelling).replace(_GIMEL, _GIMEL + DOT))


def _augment_tokens(tokens: list[str], is_hebrew: list[bool], random: Random) -> list[str]:
    if random.random() < _DOT_AUGMENTATION_PROBABILITY:
        augmented_tokens = augment_dots(" ".join(tokens), random).split(" ")
        # The dot conventions for gimel distinguish two Arabic letters, and do not apply to Hebrew words.
        tokens = [
            token if flag and _GIMEL in token else augmented_token
            for token, augmented_token, flag in zip(tokens, augmented_tokens, is_hebrew, strict=True)
        ]
    if random.random() < _NO_PUNCTUATION_PROBABILITY:
        tokens = strip_punctuation(" ".join(tokens)).split(" ")
    return tokens


class _WindowSampler:
    """Samples windows from the rows of one source in `fold`, or from all its rows if `fold` is None."""

    def __init__(self, source: Source, corpus: TrainingCorpus, fold: int | None) -> None:
        self._source = source
        self._corpus = corpus
        self._rows = np.arange(len(corpus.folds)) if fold is None else np.flatnonzero(corpus.folds == fold)
        # A work's weight is the square root of its size, so that a few very long books do not dominate.
        work_sizes = np.bincount(corpus.work_ids, corpus.row_lengths)
        row_weights = corpus.row_lengths / np.sqrt(work_sizes)[corpus.work_ids]
        self._cumulative_weights = np.cumsum(row_weights[self._rows]).tolist()
        self.weight = source.weight * row_weights[self._rows].sum() / row_weights.sum()

    def sample_window(self, token_count: int, random: Random) -> _SampledWindow:
        corpus = self._corpus
        [index] = random.choices(range(len(self._rows)), cum_weights=self._cumulative_weights)
        start = random.randrange(corpus.row_lengths[self._rows[index]])
        # A window can continue into the next row of the same work.
        rows = self._rows[index : index + 2]
        rows = rows[corpus.work_ids[rows] == corpus.work_ids[rows[0]]]
        window = slice(start, start + token_count)
        tokens = self._read_column("words", rows)[window]
        readings = self._read_column("arabic", rows)[window]
        is_hebrew = self._read_column("hebrew", rows)[window]
        if self._source.retype:
            tokens = _augment_tokens(tokens, is_hebrew, random)
        ending = " " if random.random() < _TRAILING_SPACE_PROBABILITY else ""
        words, gaps = split_hebrew_words(" ".join(tokens) + ending)
        token_indices = list(accumulate(gap.count(" ") for gap in gaps[:-1]))
        return _SampledWindow(
            spellings=[normalize_hebrew_word(word) for word in words],
            gaps=gaps[1:],
            readings=[readings[token_index] for token_index in token_indices],
            is_hebrew=[is_hebrew[token_index] for token_index in token_indices],
            form=corpus.table["form"][rows[0]].as_py(),
            source=self._source,
        )

    def _read_column(self, name: str, rows: Array) -> list:
        return [value for row in rows for value in self._corpus.table[name][row].values.to_pylist()]


def _apply_input_dropout(inputs: ModelInputs, word_rates: Array, random: Random) -> None:
    """Replace letters with blanks in place, at each word's rate."""
    if not word_rates.any():
        return
    positions = expand_spans(inputs["word_starts"], inputs["word_lengths"])
    samples = np.random.default_rng(random.getrandbits(64)).random(len(inputs["input_ids"]))
    is_dropped = samples[positions] < np.repeat(word_rates, inputs["word_lengths"])
    inputs["input_ids"][positions[is_dropped]] = _BLANK_ID


class TransliterationBatches(BatchDataset):
    """Batches for the GRU-CTC transliterator.

    Args:
        stage: The stage to sample for. One without sources is the single-letter pretraining of Terner et al.
        processor: The model's processor.
        lexicons: For each fold, the lexicon that was counted without it. Empty for a model without a lexicon.
        seed: The recipe's seed.
        batch_count: The length of the dataset.
    """

    def __init__(
        self, stage: Stage, processor: GruCtcProcessor, lexicons: Sequence[HebrewLexicon], seed: int, batch_count: int
    ) -> None:
        super().__init__(stage, seed, batch_count)
        if lexicons and processor.chunk_size:
            raise ValueError(f"processor.chunk_size={processor.chunk_size} requires a model without a lexicon")
        if lexicons and not stage.sources:
            raise ValueError(f"stage {stage.name!r} has no sources, which requires a model without a lexicon")
        self._processor = processor
        fold_collators = [DataCollatorForTransliteration(processor, lexicon) for lexicon in lexicons]
        self._collators = fold_collators or [DataCollatorForTransliteration(processor)]
        self._label_classes = {form: self._collators[0].get_label_classes(form) for form in FORMS}
        # Arabic letters that share a Hebrew letter are one class, and marks are blanks.
        alphabet = processor.target_alphabet
        self._consonant_classes = [
            alphabet.ids.get(_map_hebrew_word(map_to_hebrew(character)), _BLANK_ID) for character in alphabet.characters
        ]
        corpora = {source: load_hebrew_corpus(source) for source in stage.sources}
        folds = range(FOLD_COUNT) if lexicons else [None]
        self._fold_samplers = [
            [_WindowSampler(source, corpora[source], fold) for source in stage.sources] for fold in folds
        ]

    def build_batch(self, index: int, random: Random) -> ModelInputs:
        """See `BatchDataset.build_batch`."""
        if not self.stage.sources:
            return self._build_single_letter_batch(random)
        fold_weights = [sum(sampler.weight for sampler in samplers) for samplers in self._fold_samplers]
        [fold] = random.choices(range(len(fold_weights)), fold_weights)
        windows = self._sample_windows(self._fold_samplers[fold], random)
        inputs = self._collators[fold].encode([self._label_window(window, random) for window in windows])
        window_rates = [window.source.input_dropout for window in windows]
        _apply_input_dropout(inputs, np.repeat(window_rates, [len(window.spellings) for window in windows]), random)
        return inputs

    def _sample_windows(self, samplers: list[_WindowSampler], random: Random) -> list[_SampledWindow]:
        windows = []
        for sampler in random.choices(samplers, [sampler.weight for sampler in samplers], k=self.stage.windows):
            is_short = random.random() < _SHORT_WINDOW_PROBABILITY
            token_count = random.randint(1, _MAX_SHORT_WINDOW_WORDS) if is_short else self.stage.window_words
            windows.append(sampler.sample_window(token_count, random))
        return windows

    def _label_window(self, window: _SampledWindow, random: Random) -> TransliterationExample:
        spellings = window.spellings
        readings = list(window.readings)
        label_classes = np.tile(self._label_classes[window.form], (len(spellings), 1))
        if self._processor.chunk_size:
            spellings = [spelling if reading else MASK for spelling, reading in zip(spellings, readings, strict=True)]
        else:
            # With keep_hebrew=False, Hebrew words are transliterated too, and without labels they would lose letters.
            # A label that fixed more than their consonants would spread to Arabic words that look like Hebrew.
            for index in np.flatnonzero(window.is_hebrew):
                is_labelled = random.random() < _HEBREW_LABEL_PROBABILITY
                readings[index] = _map_hebrew_word(spellings[index]) if is_labelled else ""
                label_classes[index] = self._consonant_classes
        hebrew_labels = [int(flag) if window.source.flags else UNKNOWN_LANGUAGE for flag in window.is_hebrew]
        return TransliterationExample(spellings, window.gaps, readings, hebrew_labels, label_classes)

    def _build_single_letter_batch(self, random: Random) -> ModelInputs:
        """Random letters, each labelled with its usual Arabic equivalent. A dot is labelled as a blank."""
        equivalents = PLAIN_LETTERS | {letter + DOT: arabic for letter, arabic in DOTTED_LETTERS.items()}
        words = [random.choices(list(equivalents), k=_PRETRAINING_WORD_LENGTH) for _ in range(self.stage.windows)]
        labels = [equivalents[letter].ljust(len(letter)) for word in words for letter in word]
        inputs = self._collators[0].encoder.encode(["".join(word) for word in words], [[""]] * len(words))
        return inputs | {"letter_targets": self._processor.target_alphabet.encode(labels)}
