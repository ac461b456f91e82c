"""Split running text in either script into words, and those into the overlapping windows that a network reads."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Characters that may stand inside a word without ending it, in either script.
BRACKETS = re.escape("[]()<>{}/\\|⟦⟧〚〛⟨⟩〈〉⌜⌝")
# A noncharacter that marks where markup divides a text. It keeps its position in the result.
SPAN_SEPARATOR = "\uffff"
INVISIBLE = f"\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff{SPAN_SEPARATOR}"

WINDOW_WORD_COUNT = 176
CONTEXT_WORD_COUNT = 10
# A gap of more characters ends the context, so that text without words is never buffered whole.
_MAX_GAP_LENGTH = 2000

_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_SPACE = re.compile(r"\s")
# A scheme's Latin letters belong to a gap anyway, so a match can start after them. Markup may divide a prefix.
_AFTER_SCHEME = f":(?:(?<=[a-zA-Z]:)|(?<=[a-zA-Z]{SPAN_SEPARATOR}:)){SPAN_SEPARATOR}?/{SPAN_SEPARATOR}?/"
_WWW = f"{SPAN_SEPARATOR}?".join(["[wW]", "[wW]", "[wW]", r"\."])
_URL = re.compile(f'((?:{_AFTER_SCHEME}|{_WWW})[^\\s<>"]+)')


class QuotedWords(NamedTuple):
    """A Bible quotation in `words[start:stop]` of a window. Only the window that owns its last word has its note."""

    start: int
    stop: int
    note: str


class Window(NamedTuple):
    """Words that the network reads together.

    Attributes:
        words: The words as typed, including those that are only context.
        gaps: The text after each word.
        start: The index of the first word whose result comes from this window.
        stop: The index after the last such word.
        lead: The text before the first word, in the first window of a text or after a long gap.
        corrections: The corrections of its words, which `decoding_corrections` attaches and reads.
        quotations: The Bible quotations among the words, if the `citations` option is set.
    """

    words: list[str]
    gaps: list[str]
    start: int
    stop: int
    lead: str = ""
    corrections: object = None
    quotations: tuple[QuotedWords, ...] = ()


def split_words_and_gaps(word_pattern: re.Pattern[str], text: str) -> tuple[list[str], list[str]]:
    """Tokenize a text without losing a character.

    Args:
        word_pattern: A pattern whose only group is a whole word.
        text: Any text.

    Returns:
        The words, and the gaps around them. There is one more gap, and interleaved they equal `text`.
    """
    parts = word_pattern.split(text)
    return parts[1::2], parts[::2]


def _split_outside_urls(word_pattern: re.Pattern[str], text: str) -> tuple[list[str], list[str]]:
    """Like `split_words_and_gaps`, but a URL is part of a gap, since converting its letters would break it."""
    urls, (first_segment, *segments) = split_words_and_gaps(_URL, text)
    words, gaps = split_words_and_gaps(word_pattern, first_segment)
    for url, segment in zip(urls, segments, strict=True):
        segment_words, (first_gap, *segment_gaps) = split_words_and_gaps(word_pattern, segment)
        gaps[-1] += url + first_gap
        words += segment_words
        gaps += segment_gaps
    return words, gaps


def _rechunk_at_spaces(chunks: Iterable[str]) -> Iterator[str]:
    """Move the boundaries between chunks to white space, where they cannot split a word."""
    pending: list[str] = []
    for chunk in chunks:
        if match := _UP_TO_LAST_SPACE.match(chunk):
            yield "".join(pending) + match.group()
            pending = [chunk[match.end() :]]
        else:
            pending.append(chunk)
    yield "".join(pending)


def _tokenize_chunks(
    word_pattern: re.Pattern[str], chunks: Iterable[str]
) -> Iterator[tuple[list[str], list[str]] | None]:
    """Yield runs of words with their gaps, and None where the context ends: in a long gap, and after the text.

    The first gap of a run continues the last gap of the previous run.
    """
    open_gap_length = 0
    for chunk in _rechunk_at_spaces(chunks):
        words, gaps = _split_outside_urls(word_pattern, chunk)
        run_start = 0
        if open_gap_length + max(map(len, gaps)) > _MAX_GAP_LENGTH:
            for index, gap in enumerate(gaps):
                offset = 0
                while space := _SPACE.search(gap, offset + max(_MAX_GAP_LENGTH - open_gap_length, 0)):
                    yield words[run_start:index], [*gaps[run_start:index], gap[offset : space.start()]]
                    yield None
                    run_start = index
                    offset = space.start()
                    open_gap_length = 0
                gaps[index] = gap[offset:]
                if index < len(words):
                    open_gap_length = 0
        yield words[run_start:], gaps[run_start:]
        open_gap_length = len(gaps[-1]) if words else open_gap_length + len(gaps[-1])
    yield None


class _WindowBuffer:
    """The words that later windows still need. `gaps[index]` precedes `words[index]`."""

    def __init__(self, size: int, margin: int) -> None:
        self.size = size
        self.margin = margin
        self.words: list[str] = []
        self.gaps = [""]
        self.next_start = 0
        self.is_first_window = True

    def _take_window(self) -> Window:
        start = self.next_start
        first = max(start - self.margin, 0)
        last = start + self.size + self.margin
        stop = min(start + self.size, len(self.words))
        lead = self.gaps[0] if self.is_first_window else ""
        self.next_start += self.size
        self.is_first_window = False
        return Window(self.words[first:last], self.gaps[first + 1 : last + 1], start - first, stop - first, lead)

    def extend(self, words: list[str], gaps: list[str]) -> Iterator[Window]:
        """Append a run, and yield the windows that it completes."""
        self.words += words
        self.gaps[-1] += gaps[0]
        self.gaps += gaps[1:]
        while len(self.words) > self.next_start + self.size + self.margin:
            yield self._take_window()
        consumed_count = max(self.next_start - self.margin, 0)
        del self.words[:consumed_count]
        del self.gaps[:consumed_count]
        self.next_start -= consumed_count

    def flush(self) -> Iterator[Window]:
        """Yield the remaining windows, and one without words if there has been none."""
        while self.is_first_window or self.next_start < len(self.words):
            yield self._take_window()


def split_windows(
    word_pattern: re.Pattern[str],
    chunks: Iterable[str],
    size: int = WINDOW_WORD_COUNT,
    margin: int = CONTEXT_WORD_COUNT,
) -> Iterator[Window]:
    """Split one text into overlapping windows.

    Args:
        word_pattern: A pattern whose only group is a whole word.
        chunks: The text in consecutive parts, whose boundaries do not affect the result.
        size: The number of words that each window converts.
        margin: The number of context words on either side of those.

    Yields:
        At least one window.
    """
    buffer = _WindowBuffer(size, margin)
    for run in _tokenize_chunks(word_pattern, chunks):
        if run is None:
            yield from buffer.flush()
            buffer = _WindowBuffer(size, margin)
        else:
            yield from buffer.extend(*run)
