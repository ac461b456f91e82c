"""The diacritization task: the steps before and after either diacritizer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .decoding_confidence import ConfidenceModel, WordCalibrator
from .decoding_corrections import CorrectionsDecoder
from .decoding_diacritics import DEFAULT_COUNT_BONUS, DiacriticDecoder
from .decoding_glossary import GlossaryDecoder
from .decoding_languages import ARABIC
from .decoding_results import WordDecoder, WordPrediction, enumerate_windows
from .features_arabic import ArabicChunkEncoder, ArabicFeatureEncoder
from .features_confidence import build_confidence_features
from .features_constraints import compute_allowed_marks
from .lexicon_arabic import ArabicLexicon
from .lexicon_articles import ArabicArticleDetector, join_detached_articles
from .task_base import ModelOutputs, TaskProcessor
from .task_options import DiacritizationOptions
from .text_abbreviations import WORD_KIND
from .text_arabic import ARABIC_WORD, FATHATAN, MARK_CLASSES, SHADDA_BIT, VOWEL_BITS, add_marks, normalize_arabic_word
from .text_placeholders import find_hebrew_prefixes, insert_placeholders
from .text_punctuation import find_pauses
from .text_styles import QAMUS
from .text_windows import Window, split_windows
from .utils_arrays import Alphabet, ModelInputs, compute_offsets
from .utils_formats import DIACRITIZATION

_CHUNKED_WINDOW_WORDS = 120  # the window size of the encoder-decoder
_VOWEL_ONE_HOT = np.eye(VOWEL_BITS + 1, dtype=np.float32)


def remove_case_ending(marks: bytes) -> bytes:
    """Return a word's `marks` without the last letter's vowel, or tanwin before a silent letter. Shadda stays.

    Args:
        marks: One mark class for each letter.

    Returns:
        Mark classes of the same length.
    """
    if len(marks) < 2:
        return marks
    has_tanwin = marks[-2] & VOWEL_BITS >= FATHATAN
    penultimate = marks[-2] & SHADDA_BIT if has_tanwin else marks[-2]
    return marks[:-2] + bytes([penultimate, marks[-1] & SHADDA_BIT])


class DiacritizationDecoder:
    """The `WordDecoder` of a diacritizer's outputs.

    Args:
        task: The task that encoded the batch.
        windows: The batch.
        outputs: `logits`, [letters of all words, mark classes].
        options: The caller's options.
    """

    def __init__(
        self,
        task: "DiacritizationTask",
        windows: Sequence[Window],
        outputs: ModelOutputs,
        options: DiacritizationOptions,
    ) -> None:
        self.options = options
        self._pause_indices = self._find_pauses(task, windows) if options.pausal else set()
        self.words = [word for window in windows for word in window.words]
        self.gaps = [gap for window in windows for gap in window.gaps]
        network_windows, self._network_indices = task.insert_placeholders(windows)
        network_words = [word for window in network_windows for word in window.words]
        # The encoder-decoder has no lexicon, and is trained on the Qāmūs, which leaves many letters unmarked.
        allowed_marks = compute_allowed_marks(network_words, partial=not task.lexicon or options.style == QAMUS)
        find_forms = None
        if task.lexicon:
            find_forms = task.lexicon.find_edition_forms if options.style == QAMUS else task.lexicon.find_forms
        logits = np.where(allowed_marks, outputs["logits"], -np.inf)
        network_spellings = list(map(normalize_arabic_word, network_words))
        self.mark_decoder = DiacriticDecoder(logits, network_spellings, find_forms, task.count_bonus)
        self._hebrew_prefixes = find_hebrew_prefixes(self.gaps)
        self._calibrate: WordCalibrator | None = None
        if options.return_words and task.confidence_model and task.lexicon:
            last_vowels = _VOWEL_ONE_HOT[self.mark_decoder.get_last_marks() & VOWEL_BITS]
            features = build_confidence_features(outputs, self.mark_decoder.compute_letter_surprisals(), [last_vowels])
            self._calibrate = task.confidence_model.create_calibrator(features)
            # A word with one allowed form, such as one that was typed with all its marks, keeps the score 1.
            lengths = outputs["word_lengths"]
            choice_counts = np.add.reduceat(allowed_marks.ravel(), compute_offsets(lengths) * len(MARK_CLASSES))
            self._has_choices = (choice_counts > lengths).tolist()

    @staticmethod
    def _find_pauses(task: "DiacritizationTask", windows: Sequence[Window]) -> set[int]:
        indices: set[int] = set()
        for first_index, window in enumerate_windows(windows):
            # The encoder-decoder's windows have no context, so only a short one is known to end its text.
            may_end_text = task.lexicon is not None or len(window.words) < _CHUNKED_WINDOW_WORDS
            indices.update(first_index + index for index in find_pauses(window, may_end_text))
        return indices

    def _render(self, index: int, marks: bytes) -> str:
        if index in self._hebrew_prefixes:
            return self.words[index]
        if not self.options.case_endings or index in self._pause_indices:
            marks = remove_case_ending(marks)
        return add_marks(self.words[index], marks)

    def get_text(self, index: int) -> str:
        """See `WordDecoder.get_text`."""
        return self._render(index, self.mark_decoder.get_marks(self._network_indices[index]))

    def predict_word(self, index: int) -> WordPrediction:
        """See `WordDecoder.predict_word`."""
        scores: dict[str, float] = {}
        network_index = self._network_indices[index]
        weights, total_weight = self.mark_decoder.get_candidates(network_index)
        best_marks = None
        best_score = 0.0
        factor = 1.0
        if self._calibrate and self._has_choices[network_index]:
            best_marks = self.mark_decoder.get_marks(network_index)
            best_score, factor = self._calibrate(network_index, weights.get(best_marks, 0.0) / total_weight)
        for marks, weight in weights.items():
            text = self._render(index, marks)
            score = best_score if marks == best_marks else factor * weight / total_weight
            scores[text] = scores.get(text, 0.0) + score
        return WordPrediction(ARABIC, WORD_KIND, scores)


class DiacritizationTask(TaskProcessor[DiacritizationOptions]):
    """The steps around either diacritizer.

    Args:
        alphabet: The tokenizer's vocabulary.
        lexicon: The tagger's lexicon, or None for the encoder-decoder.
        chunk_words: The maximum number of words that the network reads together, or 0 for no limit.
        confidence_model: The result of `ConfidenceModel.to_dict`, or None to report the network's probabilities.
        count_bonus: The log odds that a stored form gains for each factor of e in its count.
    """

    name = DIACRITIZATION
    options_class = DiacritizationOptions

    def __init__(
        self,
        alphabet: Alphabet,
        lexicon: ArabicLexicon | None,
        chunk_words: int,
        confidence_model: Mapping[str, Any] | None = None,
        count_bonus: float = DEFAULT_COUNT_BONUS,
    ) -> None:
        self.count_bonus = count_bonus
        self.confidence_model = ConfidenceModel.from_dict(confidence_model) if confidence_model else None
        self.lexicon = lexicon
        self.chunk_words = chunk_words
        self.feature_encoder = (
            ArabicFeatureEncoder(alphabet, lexicon, chunk_words)
            if lexicon
            else ArabicChunkEncoder(alphabet, chunk_words)
        )

    def split_windows(self, chunks: Iterable[str]) -> Iterator[Window]:
        """See `TaskProcessor.split_windows`."""
        if self.lexicon:
            detector = ArabicArticleDetector(self.lexicon)
            return (join_detached_articles(window, detector) for window in split_windows(ARABIC_WORD, chunks))
        # Chunks are read without context, so a window needs no margin, and holds a whole number of them.
        size = _CHUNKED_WINDOW_WORDS + -_CHUNKED_WINDOW_WORDS % (self.chunk_words or 1)
        return split_windows(ARABIC_WORD, chunks, size=size, margin=0)

    def insert_placeholders(self, windows: Sequence[Window]) -> tuple[Sequence[Window], Sequence[int]]:
        """Return the windows that the network reads, and the index there of each word of `windows`.

        Args:
            windows: The windows of one batch.

        Returns:
            The windows, and one index for each original word.
        """
        if self.lexicon:
            return insert_placeholders(windows)
        return windows, range(sum(len(window.words) for window in windows))

    def encode(self, windows: Sequence[Window], options: DiacritizationOptions) -> ModelInputs:
        """See `TaskProcessor.encode`."""
        network_windows, _ = self.insert_placeholders(windows)
        return self.feature_encoder(network_windows, options.style)

    def create_decoder(
        self, windows: Sequence[Window], outputs: ModelOutputs, options: DiacritizationOptions
    ) -> WordDecoder:
        """See `TaskProcessor.create_decoder`."""
        decoder: WordDecoder = DiacritizationDecoder(self, windows, outputs, options)
        if options.glossary:
            decoder = GlossaryDecoder(decoder, windows, options.glossary)
        if options.corrections:
            decoder = CorrectionsDecoder(decoder, windows)
        return decoder
