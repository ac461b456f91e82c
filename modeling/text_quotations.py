"""Attach a text's Bible quotations to its windows, including the quotations that cross a window boundary."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from .text_windows import QuotedWords, Window

# The windows that are searched at once. One more on each side is context.
_WINDOWS_PER_BLOCK = 48


class QuotedSpan(NamedTuple):
    """A quotation's offsets in a text, and the note to insert after it, which may be empty."""

    start: int
    end: int
    note: str


# Finds the quotations of a text, in order.
QuotationAnnotator = Callable[[str], list[QuotedSpan]]
# Takes whether notes include a translation, and whether that is vocalised. The installed package provides one.
AnnotatorFactory = Callable[[bool, bool], QuotationAnnotator]


def _get_source_text(window: Window) -> str:
    owned = slice(window.start, window.stop)
    return window.lead + "".join(map(str.__add__, window.words[owned], window.gaps[owned]))


def _attach_to_window(window: Window, offset: int, spans: Sequence[QuotedSpan]) -> Window:
    """Convert `spans` to word indices in `window`, whose source text begins at `offset`."""
    word_starts = [0, *accumulate(map(int.__add__, map(len, window.words), map(len, window.gaps)))]
    origin = offset + len(window.lead) - word_starts[window.start]
    first = bisect_left(spans, origin + 1, key=lambda span: span.end)
    quotations = []
    for span in islice(spans, first, None):
        if span.start >= origin + word_starts[-1]:
            break
        start = max(bisect_left(word_starts, span.start - origin + 1) - 1, 0)
        stop = bisect_left(word_starts, span.end - origin)
        note = span.note if window.start < stop <= window.stop else ""
        quotations.append(QuotedWords(start, min(stop, len(window.words)), note))
    return window._replace(quotations=tuple(quotations)) if quotations else window


def attach_quotations(windows: Iterable[Window], annotate: QuotationAnnotator) -> Iterator[Window]:
    """Search one text for quotations while it streams.

    Args:
        windows: The windows of the text.
        annotate: Finds the quotations in a part of the text.

    Yields:
        The same windows, with their `quotations` set.
    """
    windows = iter(windows)
    context = ""
    block = list(islice(windows, _WINDOWS_PER_BLOCK))
    while block:
        lookahead = list(islice(windows, 1))
        texts = [_get_source_text(window) for window in block + lookahead]
        spans = annotate(context + "".join(texts))
        offset = len(context)
        for window, text in zip(block, texts, strict=False):
            yield _attach_to_window(window, offset, spans) if spans else window
            offset += len(text)
        context = texts[len(block) - 1]
        block = lookahead + list(islice(windows, _WINDOWS_PER_BLOCK - 1))
