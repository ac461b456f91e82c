"""The transliteration task: the steps before and after the transliterator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import compress, count
from typing import Any

import numpy as np

from .decoding_articles import ArticleJoiningDecoder
from .decoding_confidence import ConfidenceModel, WordCalibrator, compute_sigmoid
from .decoding_corrections import CorrectionsDecoder
from .decoding_ctc import CtcDecoder
from .decoding_glossary import GlossaryDecoder
from .decoding_languages import ARABIC, HEBREW, HEBREW_THRESHOLD, MIXED, get_hebrew_article_length, label_languages
from .decoding_rendering import apply_final_sign, render_prefix, render_replacement, render_word
from .decoding_results import (
    MIN_ALTERNATIVE_SCORE,
    WindowResult,
    WordDecoder,
    WordPrediction,
    enumerate_windows,
    render_windows,
)
from .features_confidence import build_confidence_features
from .features_hebrew import HebrewFeatureEncoder
from .lexicon_adaptation import Adaptation, SpellingAdapter
from .lexicon_articles import HebrewArticleDetector, join_detached_articles
from .lexicon_hebrew import HebrewLexicon
from .lexicon_quotes import resolve_quotes
from .task_base import ModelOutputs, TaskProcessor
from .task_edition import EditionDecoder, edit_window_result
from .task_options import TransliterationOptions
from .text_abbreviations import (
    ABBREVIATION,
    NUMERAL,
    WORD_KIND,
    classify_word,
    expand_abbreviation,
    find_numeral_rows,
    is_abbreviation_candidate,
    is_initials,
)
from .text_hebrew import HEBREW_WORD, get_signed_last_letter, normalize_hebrew_word
from .text_letters import TANWIN, map_to_arabic, reduce_to_form, strip_dot_marks
from .text_windows import Window, split_windows
from .utils_arrays import Alphabet, Array, ModelInputs, compute_lengths
from .utils_formats import TRANSLITERATION

# The probability of a text that a rule chose. The network's readings share the rest.
_RULE_SCORE = 0.5
# A less probable reading is not rendered. It is too small to be listed, or to change the sum for a text.
_MIN_CANDIDATE_SCORE = MIN_ALTERNATIVE_SCORE / 4
# A final sign selects no reading that is less probable than this. On a yod, it then marks an abbreviation.
_MIN_SIGNED_READING_PROBABILITY = 0.02


@lru_cache(maxsize=1 << 16)
def _render_reading(word: str, reading: str, marks: bool) -> str:
    if not word.isalpha():
        word, reading = apply_final_sign(word, reading)
    return render_word(word, reading if marks else reduce_to_form(reading, "unmarked"))


class TransliterationDecoder:
    """The `WordDecoder` of the transliterator's outputs.

    Args:
        task: The task that encoded the batch.
        windows: The batch.
        outputs: `logits`, [characters of all words, frames, classes], and optionally `hebrew_logits`, [words].
        options: The caller's options.

    Attributes:
        words: The words of all windows, as typed.
        spellings: The same, normalized, and respelt by a fine-tuned model's rules.
        languages: The language of each word.
        hebrew_probabilities: The network's probability that each word is Hebrew or Aramaic.
    """

    def __init__(
        self,
        task: "TransliterationTask",
        windows: Sequence[Window],
        outputs: ModelOutputs,
        options: TransliterationOptions,
    ) -> None:
        self.windows = windows
        self.options = options
        self._adapter = task.adapter
        self.words = [word for window in windows for word in window.words]
        self.spellings = list(map(normalize_hebrew_word, task.respell_words(self.words)))
        self._ctc_decoder = CtcDecoder(
            outputs["logits"], compute_lengths(self.spellings), task.target_alphabet, task.num_ctc_beams
        )
        hebrew_probabilities = np.zeros(len(self.words))
        biases = task.adapter.get_language_biases(self.words) if task.adapter else np.zeros(len(self.words), np.float32)
        if "hebrew_logits" in outputs:
            hebrew_probabilities = compute_sigmoid(outputs["hebrew_logits"] + biases)
        self.hebrew_probabilities = hebrew_probabilities.tolist()
        self.languages = label_languages(self.spellings, hebrew_probabilities, task.lexicon)
        for index in np.flatnonzero(biases).tolist():
            # The edition's decision also overrules the rule for mixed words.
            self.languages[index] = HEBREW if hebrew_probabilities[index] > HEBREW_THRESHOLD else ARABIC
        self._kinds = self._classify_words()
        last_letters = self._find_signed_last_letters()

        # A word that stays in Hebrew script needs no reading, and no candidates unless one could be listed.
        unchanged_scores = hebrew_probabilities * options.keep_hebrew
        needs_reading = unchanged_scores <= HEBREW_THRESHOLD
        needs_candidates = (unchanged_scores <= 1 - MIN_ALTERNATIVE_SCORE) & options.return_words
        needs_candidates[list(last_letters)] = True
        self._ctc_decoder.prefetch(needs_reading, needs_candidates)
        self._fixed_readings = self._select_signed_readings(last_letters)
        if task.adapter:
            for index, reading in task.adapter.find_memorized_readings(self.words).items():
                if self.languages[index] == ARABIC:
                    self._fixed_readings[index] = reading
        mixed_indices = compress(count(), map(MIXED.__eq__, self.languages))
        rule_indices = (*self._kinds, *self._fixed_readings, *last_letters, *mixed_indices)
        self._rule_texts = {index: self._apply_rules(index) for index in rule_indices}
        self._calibrate: WordCalibrator | None = None
        if options.return_words and task.confidence_model and task.lexicon:
            features = self._build_confidence_features(outputs, unchanged_scores)
            self._calibrate = task.confidence_model.create_calibrator(features)

    def _build_confidence_features(self, outputs: ModelOutputs, unchanged_scores: Array) -> Array:
        frame_surprisals = self._ctc_decoder.compute_frame_surprisals().reshape(outputs["logits"].shape[:2])
        is_rule_text = np.zeros(len(self.words), bool)
        is_rule_text[[index for index, text in self._rule_texts.items() if text]] = True
        task_features = [is_rule_text, unchanged_scores, np.abs(outputs["hebrew_logits"])]
        return build_confidence_features(outputs, np.einsum("ij->i", frame_surprisals), task_features)

    def _classify_words(self) -> dict[int, str]:
        """Return the kinds of the words that may be abbreviations or numerals, by index."""
        candidates = set(filter(is_abbreviation_candidate, set(self.spellings)))
        kinds = {}
        for first_index, window in enumerate_windows(self.windows):
            spellings = self.spellings[first_index : first_index + len(window.words)]
            for index in compress(count(), map(candidates.__contains__, spellings)):
                previous_gap = window.gaps[index - 1] if index else window.lead
                kinds[first_index + index] = classify_word(window.words[index], previous_gap, window.gaps[index])
            for index in find_numeral_rows(spellings, window.gaps):
                kinds[first_index + index] = NUMERAL
        return kinds

    def _find_signed_last_letters(self) -> dict[int, str]:
        """Return, by index, the last letter that a word's final sign for tanwin or alif maqsura implies."""
        last_letters = {word: letter for word in set(self.words) if (letter := get_signed_last_letter(word))}
        return {
            index: last_letters[self.words[index]]
            for index in compress(count(), map(last_letters.__contains__, self.words))
            if self.languages[index] == ARABIC and not is_initials(self.spellings[index])
        }

    def _select_signed_readings(self, last_letters: dict[int, str]) -> dict[int, str]:
        """Return, by index, the best reading that ends in the word's entry in `last_letters`."""
        readings = {}
        for index, last_letter in last_letters.items():
            for reading, probability in self._ctc_decoder.get_candidates(index):
                if probability >= _MIN_SIGNED_READING_PROBABILITY and reading.rstrip(TANWIN).endswith(last_letter):
                    readings[index] = reading
                    break
        return readings

    def get_kind(self, index: int) -> str:
        """Return whether the word at `index` is a word, an abbreviation or a numeral.

        Args:
            index: The index of a word in the batch.

        Returns:
            The word's `kind`.
        """
        return WORD_KIND if index in self._fixed_readings else self._kinds.get(index, WORD_KIND)

    def _render(self, index: int, reading: str) -> str:
        word = self._adapter.strip_rule_dots(self.words[index]) if self._adapter else self.words[index]
        # If every frame is blank, the letter table keeps the word in the output.
        return _render_reading(word, reading or map_to_arabic(self.spellings[index]), self.options.marks)

    def _apply_rules(self, index: int) -> str | None:
        """Return the text of a mixed word, an abbreviation or a numeral, or None if the network decides."""
        word = self.words[index]
        spelling = self.spellings[index]
        language = self.languages[index]
        if language == MIXED and self.options.keep_hebrew:
            return render_prefix(word, get_hebrew_article_length(spelling))
        if index in self._fixed_readings:
            return self._render(index, self._fixed_readings[index])
        if language != ARABIC or (kind := self.get_kind(index)) == WORD_KIND:
            return None
        if kind == ABBREVIATION and (expansion := expand_abbreviation(spelling)):
            if self.options.expand_abbreviations:
                return render_replacement(word, expansion)
            return render_word(word, map_to_arabic(strip_dot_marks(spelling)))
        if self.options.keep_hebrew and (kind == NUMERAL or is_initials(spelling)):
            return word
        return None

    def get_text(self, index: int) -> str:
        """See `WordDecoder.get_text`."""
        if self.languages[index] == HEBREW and self.options.keep_hebrew:
            return self.words[index]
        return self._rule_texts.get(index) or self._render(index, self._ctc_decoder.get_reading(index))

    def predict_word(self, index: int) -> WordPrediction:
        """See `WordDecoder.predict_word`."""
        unchanged_score = self.hebrew_probabilities[index] if self.options.keep_hebrew else 0.0
        scores = {self.words[index]: unchanged_score}
        if unchanged_score <= 1 - MIN_ALTERNATIVE_SCORE:
            for reading, probability in self._ctc_decoder.get_candidates(index):
                score = probability * (1 - unchanged_score)
                if score < _MIN_CANDIDATE_SCORE:
                    break
                text = self._render(index, reading)
                scores[text] = scores.get(text, 0.0) + score
        if rule_text := self._rule_texts.get(index):
            scores = {text: score * (1 - _RULE_SCORE) for text, score in scores.items()}
            scores[rule_text] = scores.get(rule_text, 0.0) + _RULE_SCORE
        # The score of a word that is kept as Hebrew is the language classifier's, which calibration does not improve.
        if self._calibrate and (self.languages[index] != HEBREW or not self.options.keep_hebrew):
            best_text = self.get_text(index)
            best_score, factor = self._calibrate(index, scores.get(best_text, 0.0))
            for text in scores:
                scores[text] *= factor
            scores[best_text] = best_score
        return WordPrediction(self.languages[index], self.get_kind(index), scores)


class TransliterationTask(TaskProcessor[TransliterationOptions]):
    """The steps around the transliterator.

    Args:
        source_alphabet: The vocabulary of Hebrew-script input.
        target_alphabet: The vocabulary of Arabic-script output.
        lexicon: The model's lexicon, or None for the paper's model.
        chunk_size: The size in characters of the chunks that the paper's model reads, or 0 for single words.
        num_ctc_beams: The maximum number of readings of a word. 1 is greedy decoding.
        adaptation: For a fine-tuned model, the result of `Adaptation.to_dict`.
        confidence_model: The result of `ConfidenceModel.to_dict`, or None to report the network's probabilities.
    """

    name = TRANSLITERATION
    options_class = TransliterationOptions

    def __init__(
        self,
        source_alphabet: Alphabet,
        target_alphabet: Alphabet,
        lexicon: HebrewLexicon | None,
        chunk_size: int,
        num_ctc_beams: int,
        adaptation: Mapping[str, Any] | None = None,
        confidence_model: Mapping[str, Any] | None = None,
    ) -> None:
        self.confidence_model = ConfidenceModel.from_dict(confidence_model) if confidence_model else None
        self.target_alphabet = target_alphabet
        self.lexicon = lexicon
        self.num_ctc_beams = num_ctc_beams
        self.feature_encoder = HebrewFeatureEncoder(source_alphabet, lexicon, chunk_size)
        self.adapter = SpellingAdapter(Adaptation.from_dict(adaptation), lexicon) if adaptation and lexicon else None

    def respell_words(self, words: list[str]) -> list[str]:
        """Return the words that the network reads in place of the typed `words`.

        Args:
            words: Hebrew-script words, as typed.

        Returns:
            One string for each word; `words` itself if the model has no adaptation.
        """
        return self.adapter.respell_words(words) if self.adapter else words

    def split_windows(self, chunks: Iterable[str]) -> Iterator[Window]:
        """See `TaskProcessor.split_windows`."""
        windows = resolve_quotes(split_windows(HEBREW_WORD, chunks), self.lexicon)
        if not self.lexicon:
            return windows
        detector = HebrewArticleDetector(self.lexicon)
        return (join_detached_articles(window, detector) for window in windows)

    def encode(self, windows: Sequence[Window], options: TransliterationOptions) -> ModelInputs:
        """See `TaskProcessor.encode`."""
        if self.adapter:
            windows = [window._replace(words=self.respell_words(window.words)) for window in windows]
        return self.feature_encoder(windows)

    def create_decoder(
        self, windows: Sequence[Window], outputs: ModelOutputs, options: TransliterationOptions
    ) -> WordDecoder:
        """See `TaskProcessor.create_decoder`."""
        return self._wrap_decoder(TransliterationDecoder(self, windows, outputs, options), windows, options)

    def decode(
        self, windows: Sequence[Window], outputs: ModelOutputs, options: TransliterationOptions
    ) -> Iterator[WindowResult]:
        """See `TaskProcessor.decode`."""
        if not options.edits_text:
            return super().decode(windows, outputs, options)
        decoder = None
        transcribed_indices: set[int] = set()
        if any(window.words for window in windows):
            edition_decoder = EditionDecoder(TransliterationDecoder(self, windows, outputs, options), windows, options)
            transcribed_indices = edition_decoder.transcribed_indices
            decoder = self._wrap_decoder(edition_decoder, windows, options)
        edit = partial(edit_window_result, decoder, transcribed_indices, options)
        return render_windows(windows, decoder, options.return_words, edit)

    @staticmethod
    def _wrap_decoder(decoder: WordDecoder, windows: Sequence[Window], options: TransliterationOptions) -> WordDecoder:
        """Apply the options that override the texts of `decoder`."""
        if options.glossary:
            decoder = GlossaryDecoder(decoder, windows, options.glossary)
        if options.corrections:
            decoder = CorrectionsDecoder(decoder, windows)
        if options.join_articles:
            decoder = ArticleJoiningDecoder(decoder, windows)
        return decoder
