"""The options that make a reading edition: names, numerals, transcribed Hebrew, punctuation and references."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, compress, count
from typing import Protocol

from .decoding_languages import ARABIC, HEBREW, MIXED, get_hebrew_article_length
from .decoding_names import find_names
from .decoding_numerals import find_numerals
from .decoding_rendering import render_replacement
from .decoding_results import OverridingDecoder, WindowResult, WordDecoder, WordPrediction, enumerate_windows
from .task_options import TransliterationOptions
from .text_abbreviations import NUMERAL
from .text_hebrew import APOSTROPHES, DOUBLE_QUOTES
from .text_letters import TANWIN, strip_marks
from .text_punctuation import convert_punctuation, find_pauses, has_arabic_script
from .text_transcription import transcribe_hebrew_word
from .text_windows import SPAN_SEPARATOR, Window

# A word that the model is less sure of may be Arabic, and keeps the network's reading.
_MIN_TRANSCRIPTION_PROBABILITY = 0.95
# The probability of a transcription. The network's readings share the rest.
_TRANSCRIPTION_SCORE = 0.5
_REMOVE_TANWIN = str.maketrans("", "", TANWIN)
_LATIN_PUNCTUATION = re.compile("[,;?]")
# A note follows the quotation marks and brackets that close its quotation, and the end of its markup.
_CLOSING_SIGNS = re.compile(f"(?:{SPAN_SEPARATOR}*[\\])}}>»⟧〛{APOSTROPHES}{DOUBLE_QUOTES}])*{SPAN_SEPARATOR}?")


class LabelledWordDecoder(WordDecoder, Protocol):
    """A `WordDecoder` that also gives each word's labels without computing its alternatives."""

    spellings: list[str]
    languages: list[str]
    hebrew_probabilities: list[float]

    def get_kind(self, index: int, /) -> str:
        """Return whether the word is a word, an abbreviation or a numeral."""


class EditionDecoder(OverridingDecoder):
    """A `WordDecoder` that replaces names, numerals and Hebrew words, as far as the options ask for it.

    Args:
        decoder: The decoder of the network's outputs.
        windows: The batch.
        options: The caller's options.

    Attributes:
        transcribed_indices: The Hebrew words that are written in Arabic script, and must get no Arabic vowels.
    """

    decoder: LabelledWordDecoder

    def __init__(
        self, decoder: LabelledWordDecoder, windows: Sequence[Window], options: TransliterationOptions
    ) -> None:
        self.transcribed_indices: set[int] = set()
        super().__init__(decoder)
        self._options = options
        self._languages: dict[int, str] = {}
        self._numeral_indices: set[int] = set()
        for first_index, window in enumerate_windows(windows):
            self._edit_window(window, first_index)

    def _edit_window(self, window: Window, first_index: int) -> None:
        decoder, options = self.decoder, self._options
        spellings = decoder.spellings[first_index : first_index + len(window.words)]
        languages = decoder.languages[first_index : first_index + len(window.words)]
        quoted_indices = {index for start, stop, _ in window.quotations for index in range(start, stop)}
        for index in quoted_indices:
            if languages[index] == ARABIC:
                languages[index] = self._languages[first_index + index] = HEBREW
                self.replacements[first_index + index] = window.words[index]

        replacements = {}
        if options.numerals:
            replacements = find_numerals(
                window, spellings, languages, lambda index: decoder.get_kind(first_index + index), quoted_indices
            )
            self._numeral_indices.update(
                first_index + index for index, text in replacements.items() if text[-1].isdigit()
            )
            # A number next to a name does not make it part of a Hebrew sentence.
            for index in replacements:
                languages[index] = ARABIC
        if options.arabic_names:
            replacements = find_names(spellings, window.gaps, languages, quoted_indices) | replacements
        for index, replacement in replacements.items():
            self.replacements[first_index + index] = render_replacement(window.words[index], replacement)
            languages[index] = self._languages[first_index + index] = ARABIC

        if not options.keep_hebrew:
            for index in compress(count(), map(ARABIC.__ne__, languages)):
                self.transcribed_indices.add(first_index + index)
                is_certain = decoder.hebrew_probabilities[first_index + index] >= _MIN_TRANSCRIPTION_PROBABILITY
                if is_certain or languages[index] == MIXED or index in quoted_indices:
                    prefix_length = get_hebrew_article_length(spellings[index]) if languages[index] == MIXED else 0
                    text = transcribe_hebrew_word(window.words[index], prefix_length)
                    self.replacements[first_index + index] = text if options.marks else strip_marks(text)
        if options.pausal:
            for index in find_pauses(window):
                if not any(mark in window.words[index] for mark in TANWIN):
                    text = self.get_text(first_index + index)
                    self.replacements[first_index + index] = text.translate(_REMOVE_TANWIN)

    def predict_word(self, index: int) -> WordPrediction:
        """Return the details of the word at `index`. A replacement takes the score of the text that it replaces.

        Args:
            index: The index of a word in the batch.

        Returns:
            The wrapped decoder's prediction, overridden if the word has a replacement.
        """
        prediction = self.decoder.predict_word(index)
        if index not in self.replacements:
            return prediction
        text = self.replacements[index]
        scores = dict(prediction.scores)
        if index in self.transcribed_indices:
            scores = {reading: score * (1 - _TRANSCRIPTION_SCORE) for reading, score in scores.items()}
            moved_score = _TRANSCRIPTION_SCORE
        else:
            moved_score = scores.pop(self.decoder.get_text(index), 0.0)
        scores[text] = scores.get(text, 0.0) + moved_score
        kind = NUMERAL if index in self._numeral_indices else prediction.kind
        return WordPrediction(self._languages.get(index, prediction.language), kind, scores)


def _convert_gaps(window: Window, texts: Sequence[str], get_text: Callable[[int], str]) -> list[str]:
    """Return the gaps after `texts` with Arabic punctuation. Signs between two Hebrew words stay."""
    gaps = window.gaps[window.start : window.stop]
    for index in compress(count(), map(_LATIN_PUNCTUATION.search, gaps)):
        next_index = window.start + index + 1
        if next_index < len(window.words):
            is_arabic = has_arabic_script(texts[index]) or has_arabic_script(get_text(next_index))
        else:
            is_arabic = any(map(has_arabic_script, texts))
        gaps[index] = convert_punctuation(gaps[index], is_arabic)
    return gaps


def edit_window_result(
    decoder: WordDecoder | None,
    transcribed_indices: set[int],
    options: TransliterationOptions,
    result: WindowResult,
    first_index: int,
    texts: list[str],
) -> WindowResult:
    """Convert a window's punctuation, and insert the notes on its quotations.

    Args:
        decoder: The decoder of the batch, or None if no window has a word.
        transcribed_indices: `EditionDecoder.transcribed_indices`.
        options: The caller's options.
        result: The window's result.
        first_index: The index in the batch of the window's first word.
        texts: The texts of the words that the window owns.

    Returns:
        The result with its new `text`, `inserted_spans` and `transcribed_spans`.
    """
    window = result.window
    lead = window.lead
    gaps = window.gaps[window.start : window.stop]
    if options.arabic_punctuation:
        lead = convert_punctuation(lead, False)
        if decoder:
            gaps = _convert_gaps(window, texts, lambda index: decoder.get_text(first_index + index))

    insertions = []
    for quotation in window.quotations:
        if quotation.note:
            index = quotation.stop - 1 - window.start
            closing_signs = _CLOSING_SIGNS.match(gaps[index])
            assert closing_signs
            gaps[index] = closing_signs.group() + quotation.note + gaps[index][closing_signs.end() :]
            insertions.append((index, closing_signs.end(), len(quotation.note)))

    segments = list(map(str.__add__, texts, gaps))
    result = result._replace(text=lead + "".join(segments))
    if not insertions and not transcribed_indices:
        return result
    starts = list(accumulate(map(len, segments), initial=len(lead)))
    inserted_spans = []
    for index, gap_offset, length in insertions:
        start = starts[index] + len(texts[index]) + gap_offset
        inserted_spans.append((start, start + length))
    transcribed_spans = [
        (starts[index], starts[index] + len(text))
        for index, text in enumerate(texts)
        if first_index + window.start + index in transcribed_indices
    ]
    return result._replace(inserted_spans=inserted_spans, transcribed_spans=transcribed_spans)
