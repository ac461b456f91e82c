"""The results of either task, for a word, a window and a text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypedDict

from .text_articles import split_article
from .text_windows import Window

MIN_ALTERNATIVE_SCORE = 0.001
_MAX_ALTERNATIVES = 5
# Scores have four decimal places. Rounding by arithmetic is several times faster than `round` with `ndigits`.
_SCORE_SCALE = 10_000


class Alternative(TypedDict):
    """Another text for a word, and its probability."""

    text: str
    score: float


class Word(TypedDict):
    """An item of a result's `words`. `start` and `end` are the offsets of `source` in the input, in code points."""

    source: str
    text: str
    start: int
    end: int
    language: str
    kind: str
    score: float
    alternatives: list[Alternative]


class WindowResult(NamedTuple):
    """The result for one window.

    Attributes:
        text: The converted text, without the context words.
        source_length: The length of the input that it replaces.
        words: Empty unless `return_words` is set. Offsets are relative to the start of that input.
        window: The window that was converted.
        inserted_spans: The start and end in `text` of each note on a quotation.
        transcribed_spans: The start and end in `text` of each Hebrew word that is written in Arabic script.
    """

    text: str
    source_length: int
    words: list[Word]
    window: Window
    inserted_spans: Sequence[tuple[int, int]] = ()
    transcribed_spans: Sequence[tuple[int, int]] = ()

    @property
    def word_offsets(self) -> list[int]:
        """The offset in `text` of each item of `words`, whose own offsets must not have been shifted."""
        offsets = []
        inserted_spans = list(reversed(self.inserted_spans))
        offset = 0
        source_offset = 0
        for word in self.words:
            offset += word["start"] - source_offset
            while inserted_spans and inserted_spans[-1][0] <= offset:
                start, end = inserted_spans.pop()
                offset += end - start
            offsets.append(offset)
            offset += len(word["text"])
            source_offset = word["end"]
        return offsets


# Takes a result, the batch index of its window's first word, and the texts of the words that it owns.
ResultEditor = Callable[[WindowResult, int, list[str]], WindowResult]


class WordPrediction(NamedTuple):
    """A word's language and kind, and the probabilities of its likeliest texts."""

    language: str
    kind: str
    scores: dict[str, float]


class WordDecoder(Protocol):
    """Decodes the words of a batch. An index counts through the words of all its windows, context included."""

    def get_text(self, index: int, /) -> str:
        """Return the text that replaces the word."""

    def predict_word(self, index: int, /) -> WordPrediction:
        """Return the word's details. Only `return_words` needs them, and the caller may modify `scores`."""


class OverridingDecoder:
    """The base class of a `WordDecoder` that replaces some of another decoder's texts.

    Args:
        decoder: The decoder to wrap.

    Attributes:
        replacements: The new text of each replaced word, by its index in the batch.
    """

    def __init__(self, decoder: WordDecoder) -> None:
        self.decoder = decoder
        self.replacements: dict[int, str] = {}

    def get_text(self, index: int) -> str:
        """Return the text that replaces the word at `index`.

        Args:
            index: The index of a word in the batch.

        Returns:
            The replacement if the word has one, and otherwise the wrapped decoder's text.
        """
        return self.replacements.get(index) or self.decoder.get_text(index)


def enumerate_windows(windows: Iterable[Window]) -> Iterator[tuple[int, Window]]:
    """Pair each window with the batch index of its first word.

    Args:
        windows: A batch.

    Yields:
        The index, which counts context words too, and the window.
    """
    first_index = 0
    for window in windows:
        yield first_index, window
        first_index += len(window.words)


def _build_word(prediction: WordPrediction, source: str, text: str, start: int) -> Word:
    language, kind, scores = prediction
    text_score = scores.pop(text, 0.0)
    alternatives: list[Alternative] = []
    if scores:
        for score, alternative in sorted(zip(scores.values(), scores, strict=True), reverse=True)[:_MAX_ALTERNATIVES]:
            if score >= MIN_ALTERNATIVE_SCORE:
                alternatives.append({"text": alternative, "score": round(score * _SCORE_SCALE) / _SCORE_SCALE})
    return {
        "source": source,
        "text": text,
        "start": start,
        "end": start + len(source),
        "language": language,
        "kind": kind,
        "score": round(text_score * _SCORE_SCALE) / _SCORE_SCALE if text_score < 1 else 1.0,
        "alternatives": alternatives,
    }


def _build_words(prediction: WordPrediction, source: str, text: str, start: int) -> list[Word]:
    """Return one word, or two for an article that was read with its noun and is still written apart from it."""
    source_parts = split_article(source)
    if len(source_parts) == 1 or (text_parts := split_article(text))[1:2] != source_parts[1:2]:
        return [_build_word(prediction, source, text, start)]

    article_scores: dict[str, float] = {}
    noun_scores: dict[str, float] = {}
    for candidate, score in prediction.scores.items():
        if len(parts := split_article(candidate)) > 1:
            article, _, noun = parts
            article_scores[article] = article_scores.get(article, 0.0) + score
            noun_scores[noun] = noun_scores.get(noun, 0.0) + score
    source_article, gap, source_noun = source_parts
    article, _, noun = text_parts
    return [
        _build_word(prediction._replace(scores=article_scores), source_article, article, start),
        _build_word(prediction._replace(scores=noun_scores), source_noun, noun, start + len(source_article + gap)),
    ]


def render_windows(
    windows: Sequence[Window], decoder: WordDecoder | None, return_words: bool, edit: ResultEditor | None = None
) -> Iterator[WindowResult]:
    """Assemble each window's text from its decoded words and its gaps.

    Args:
        windows: A batch.
        decoder: The decoder of the batch, or None if no window has a word.
        return_words: Whether to fill each result's `words`.
        edit: Applied to each result, to change the text between its words.

    Yields:
        One result for each window.
    """
    for first_index, window in enumerate_windows(windows):
        indices = range(first_index + window.start, first_index + window.stop)
        sources = window.words[window.start : window.stop]
        gaps = window.gaps[window.start : window.stop]
        texts = list(map(decoder.get_text, indices)) if decoder else []
        words: list[Word] = []
        if return_words and decoder:
            offset = len(window.lead)
            for index, source, text, gap in zip(indices, sources, texts, gaps, strict=True):
                if source.isalpha():
                    words.append(_build_word(decoder.predict_word(index), source, text, offset))
                else:
                    words += _build_words(decoder.predict_word(index), source, text, offset)
                offset += len(source) + len(gap)
        source_length = len(window.lead) + sum(map(len, sources)) + sum(map(len, gaps))
        result = WindowResult(window.lead + "".join(map(str.__add__, texts, gaps)), source_length, words, window)
        yield edit(result, first_index, texts) if edit else result


def shift_word_offsets(results: Iterable[WindowResult]) -> Iterator[WindowResult]:
    """Yield the `results` of one text, with word offsets changed in place to count from the start of that text.

    Args:
        results: The results of consecutive windows.

    Yields:
        The same objects, in order.
    """
    offset = 0
    for result in results:
        for word in result.words:
            word["start"] += offset
            word["end"] += offset
        offset += result.source_length
        yield result


def join_window_results(results: Iterable[WindowResult], return_words: bool) -> dict[str, Any]:
    """Merge the results of one text's windows.

    Args:
        results: The results, in order.
        return_words: Whether to include `words`.

    Returns:
        A dictionary with `text`, and with `words` if requested.
    """
    results = list(shift_word_offsets(results))
    merged: dict[str, Any] = {"text": "".join(result.text for result in results)}
    if return_words:
        merged["words"] = [word for result in results for word in result.words]
    return merged
