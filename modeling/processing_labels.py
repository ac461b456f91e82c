"""Derive a collator's examples from a text and its correct output."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from .features_arabic import ArabicChunkEncoder
from .features_labels import UNLABELLED, label_word
from .processing_collators import UNKNOWN_LANGUAGE, ChunkExample, DiacritizationExample, TransliterationExample
from .text_arabic import ARABIC_WORD, Spelling, get_lookup_key, normalize_arabic_word, render_spelling
from .text_hebrew import HEBREW_WORD, normalize_hebrew_word
from .text_letters import normalize_to_paper_form, reduce_to_form
from .text_windows import Window, split_windows
from .tokenization_characters import TARGET_CHARACTERS
from .utils_arrays import Array

Label = TypeVar("Label")

_TOKEN = re.compile(r"\S+")
_WORD_IN_EITHER_SCRIPT = re.compile(f"(?:{HEBREW_WORD.pattern}|{ARABIC_WORD.pattern})+")
_NOT_TARGET_CHARACTER = re.compile(f"[^{TARGET_CHARACTERS}]")


def _get_owned_words(windows: Sequence[Window]) -> list[str]:
    return [word for window in windows for word in window.words[window.start : window.stop]]


def _spread_over_windows(windows: Sequence[Window], labels: Sequence[Label]) -> Iterator[list[Label | None]]:
    """Yield the labels of each window's words. Its context words get None, since another window labels them."""
    offset = 0
    for window in windows:
        stop = offset + window.stop - window.start
        yield [*[None] * window.start, *labels[offset:stop], *[None] * (len(window.words) - window.stop)]
        offset = stop


def _find_target_words(windows: Sequence[Window], text_target: str) -> list[str]:
    """Return the part of `text_target` that corresponds to each word, or "" where that is ambiguous."""
    text = ""
    spans = []
    for window in windows:
        text += window.lead
        for index in range(window.start, window.stop):
            spans.append((len(text), len(text) + len(window.words[index]) - 1))
            text += window.words[index] + window.gaps[index]
    token_starts = [match.start() for match in _TOKEN.finditer(text)]
    target_tokens = text_target.split()
    if len(token_starts) != len(target_tokens):
        raise ValueError(
            f"text has {len(token_starts)} white-space tokens, but text_target has {len(target_tokens)} "
            f"({text_target[:40]!r}); they must correspond one to one, as in the rows that `warraq align` writes"
        )

    # A detached article and its noun cover two tokens, and a token with a hyphen holds two words.
    token_ranges = [(bisect(token_starts, first) - 1, bisect(token_starts, last)) for first, last in spans]
    targets = []
    for (start, stop), group in groupby(token_ranges):
        word_count = len(list(group))
        tokens = "".join(target_tokens[start:stop])
        words = [tokens] if word_count == 1 else [match.group() for match in _WORD_IN_EITHER_SCRIPT.finditer(tokens)]
        targets += words if len(words) == word_count else [""] * word_count
    return targets


def _label_transliteration(target: str | None, form: str) -> tuple[str, int]:
    """Return the reading and the Hebrew label of a word whose correct output is `target`."""
    if target and HEBREW_WORD.search(target):
        return "", 1
    reading = reduce_to_form(_NOT_TARGET_CHARACTER.sub("", normalize_to_paper_form(target or "")), form)
    return reading, 0 if reading else UNKNOWN_LANGUAGE


def build_transliteration_examples(
    windows: Sequence[Window], text_target: str, form: str, label_classes: Array
) -> Iterator[TransliterationExample]:
    """Label one Judeo-Arabic text.

    Args:
        windows: The windows of the text.
        text_target: Its transliteration, with the same white-space tokens. A word in Hebrew script counts as Hebrew.
        form: What the transliteration records: a key of `FORMS`.
        label_classes: The class that `form` writes for each output class, [target vocabulary].

    Yields:
        One example for each window.
    """
    targets = _find_target_words(windows, text_target)
    for window, window_targets in zip(windows, _spread_over_windows(windows, targets), strict=True):
        labels = [_label_transliteration(target, form) for target in window_targets]
        yield TransliterationExample(
            spellings=[normalize_hebrew_word(word) for word in window.words],
            gaps=window.gaps,
            readings=[reading for reading, _ in labels],
            hebrew_labels=[hebrew_label for _, hebrew_label in labels],
            label_classes=label_classes,
        )


def _find_target_marks(windows: Sequence[Window], text_target: str, style: str) -> list[tuple[bytes, bytes]]:
    """Return the marks and the labels that `text_target` gives each word of `windows`."""
    target_words = _get_owned_words(list(split_windows(ARABIC_WORD, [text_target])))
    targets = [label_word(word, style, False) for word in target_words]
    letters = "".join(target.bare.letters for target in targets)
    marks = b"".join(target.marks for target in targets)
    labels = b"".join(target.labels for target in targets)

    results = []
    offset = 0
    for word in _get_owned_words(windows):
        word_letters = normalize_arabic_word(word).letters
        span = slice(offset, offset + len(word_letters))
        if get_lookup_key(letters[span]) != get_lookup_key(word_letters):
            raise ValueError(f"text_target must add only marks to text, but has {letters[span]!r} for {word!r}")
        results.append((marks[span], labels[span]))
        offset = span.stop
    if offset < len(letters):
        raise ValueError(f"text_target must add only marks to text, but has {len(letters) - offset} more letters")
    return results


def build_tagger_examples(windows: Sequence[Window], text_target: str, style: str) -> Iterator[DiacritizationExample]:
    """Label one Arabic text for the tagger.

    Args:
        windows: The windows of the text.
        text_target: The same letters with their marks.
        style: The vocalisation convention of `text_target`.

    Yields:
        One example for each window.
    """
    word_labels = [labels for _, labels in _find_target_marks(windows, text_target, style)]
    for window, window_labels in zip(windows, _spread_over_windows(windows, word_labels), strict=True):
        spellings = [normalize_arabic_word(word) for word in window.words]
        labels = [
            word_labels or bytes([UNLABELLED]) * len(spelling.letters)
            for word_labels, spelling in zip(window_labels, spellings, strict=True)
        ]
        yield DiacritizationExample(spellings, window.gaps, labels, style)


def build_chunk_examples(
    windows: Sequence[Window], text_target: str, style: str, encoder: ArabicChunkEncoder
) -> Iterator[ChunkExample]:
    """Label one Arabic text for the encoder-decoder.

    Args:
        windows: The windows of the text, which have no context words.
        text_target: The same letters with their marks.
        style: The vocalisation convention of `text_target`.
        encoder: Splits the windows into chunks.

    Returns:
        One example for each chunk.
    """
    word_marks = (marks for marks, _ in _find_target_marks(windows, text_target, style))
    sources = [[normalize_arabic_word(word).letters for word in window.words] for window in windows]
    targets = [[render_spelling(Spelling(letters, next(word_marks))) for letters in words] for words in sources]
    gaps = [window.gaps for window in windows]
    return map(ChunkExample, encoder.build_chunks(sources, gaps), encoder.build_chunks(targets, gaps))
