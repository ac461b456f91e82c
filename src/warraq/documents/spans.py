"""Text that markup divides into spans is converted as a whole, and each span then receives its part of the result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice, tee
from typing import Any, NamedTuple

from ..modeling.text_windows import SPAN_SEPARATOR

MAX_DEPTH = 256

# A reason, which completes "N words left unconverted in ...", and the text that it applies to.
SkippedText = tuple[str, str]
# The start and end offsets of a slice of the source, and the text that replaces it.
Replacement = tuple[int, int, str]


class Selection(NamedTuple):
    """Which text of a file to convert, and where to write the result.

    Attributes:
        fields: The keys or columns to convert. Empty selects the format's default.
        new_column: The name of a column to add for the result, or None to replace the source.
        keep_hebrew: Whether to leave unconverted what the markup identifies as Hebrew or Aramaic.
        has_header: Whether a table has a header row, or None to decide that from its content.
        sheets: The worksheets to convert. Empty selects the format's default.
    """

    fields: Sequence[str] = ()
    new_column: str | None = None
    keep_hebrew: bool = False
    has_header: bool | None = None
    sheets: Sequence[str] = ()


class Document(NamedTuple):
    """A file, or one record of a file.

    Attributes:
        texts: The texts to convert, independently of each other. `SPAN_SEPARATOR` marks the markup inside them.
        rebuild: Takes one result per text, and returns the new content as `str` or `bytes`.
        skipped: The text that the format leaves unconverted. `rebuild` can add to it, so read it afterwards.
        labels: Empty, or for each text "" (the body), "header", "footer", "footnote", "endnote" or "comment".
    """

    texts: list[str]
    rebuild: Callable[[list[str]], Any]
    skipped: Sequence[SkippedText] = ()
    labels: Sequence[str] = ()


class Role(Enum):
    """How markup relates a span to the text around it."""

    TEXT = auto()
    SUPERSCRIPT = auto()
    INSERTED = auto()
    DELETED = auto()  # part of the running text, unless an insertion replaces it
    VARIANT = auto()  # never part of the running text


class TextSpan(NamedTuple):
    """A run of text with no markup inside it.

    Attributes:
        text: The decoded text.
        node: The object that holds the text in the reader's tree. None makes the span read-only, as for `<br>`.
        start: The start offset in the source, for readers that edit the source as a string.
        end: The end offset in the source.
        escape: Encodes new text for this position in the source.
        role: The span's relation to the text around it.
    """

    text: str
    node: Any = None
    start: int = -1
    end: int = -1
    escape: Callable[[str], str] = str
    role: Role = Role.TEXT

    @property
    def is_writable(self) -> bool:
        """Whether the file has a position for this span's result."""
        return self.node is not None


SpanSequence = list[TextSpan]
# A writable span and its converted text.
SpanResult = tuple[TextSpan, str]

LINE_BREAK = TextSpan("\n")
SPACE = TextSpan(" ")


def create_depth_error() -> ValueError:
    """Return the error for a file that is nested deeper than `MAX_DEPTH`."""
    return ValueError(f"is nested more than {MAX_DEPTH} levels deep")


def join_spans(sequence: SpanSequence) -> str:
    """Return the text to convert for `sequence`, with `SPAN_SEPARATOR` between its spans.

    Args:
        sequence: The spans of one running text.

    Returns:
        The joined text.
    """
    return SPAN_SEPARATOR.join([span.text for span in sequence])


def has_writable_span(sequence: SpanSequence) -> bool:
    """Return whether converting `sequence` can change the file.

    Args:
        sequence: The spans of one running text.

    Returns:
        True if any span is writable.
    """
    return any(span.is_writable for span in sequence)


def split_by_span(texts: list[str], result: str) -> list[str]:
    """Split a result at the separators that joined its source.

    Args:
        texts: The source spans' texts, which may themselves contain `SPAN_SEPARATOR`.
        result: The conversion of `SPAN_SEPARATOR.join(texts)`.

    Returns:
        One string per item of `texts`.
    """
    parts = iter(result.split(SPAN_SEPARATOR))
    return [SPAN_SEPARATOR.join(islice(parts, text.count(SPAN_SEPARATOR) + 1)) for text in texts]


def distribute_result(sequence: SpanSequence, result: str) -> list[SpanResult]:
    """Assign the result for a sequence to its writable spans.

    Text that was inserted at a read-only break, such as a citation, moves to the adjacent writable span.

    Args:
        sequence: The source spans.
        result: The conversion of `join_spans(sequence)`.

    Returns:
        Every writable span, changed or not, with its new text.
    """
    spans: SpanSequence = []
    texts: list[str] = []
    pending_text = ""
    for span, text in zip(sequence, split_by_span([span.text for span in sequence], result), strict=True):
        if span.is_writable:
            spans.append(span)
            texts.append(pending_text + text)
            pending_text = ""
        elif text != span.text and span.text in text and not any(map(str.isalpha, span.text)):
            before, _, after = text.rpartition(span.text)
            if texts:
                texts[-1] += pending_text + before
                pending_text = after
            else:
                pending_text += before + after
    if texts:
        texts[-1] += pending_text
    return list(zip(spans, texts, strict=True))


def find_changes(sequences: Sequence[SpanSequence], results: Sequence[str]) -> list[SpanResult]:
    """Find the spans that a conversion changed.

    Args:
        sequences: The source spans of each text.
        results: One result per sequence.

    Returns:
        The writable spans whose text differs, each with its new text.
    """
    return [
        (span, text)
        for sequence, result in zip(sequences, results, strict=True)
        for span, text in distribute_result(sequence, result)
        if text != span.text
    ]


def apply_replacements(source: str, replacements: Iterable[Replacement]) -> str:
    """Replace slices of a string.

    Args:
        source: The original string.
        replacements: Slices that do not overlap, in any order.

    Returns:
        The edited string.
    """
    parts = []
    offset = 0
    for start, end, text in sorted(replacements):
        parts += [source[offset:start], text]
        offset = end
    parts.append(source[offset:])
    return "".join(parts)


def combine_documents(parts: Sequence[Document], rebuild: Callable[[list[Any]], Any]) -> Document:
    """Combine the parts of a file into one document.

    Args:
        parts: The parts, in order.
        rebuild: Takes the new content of each part, and returns that of the file.

    Returns:
        A document with the texts, skipped text and labels of all parts.
    """
    skipped = [item for part in parts for item in part.skipped]

    def rebuild_parts(results: list[str]) -> Any:
        remaining_results = iter(results)
        contents = [part.rebuild(list(islice(remaining_results, len(part.texts)))) for part in parts]
        skipped[:] = [item for part in parts for item in part.skipped]
        return rebuild(contents)

    texts = [text for part in parts for text in part.texts]
    labels = [label for part in parts for label in part.labels or [""] * len(part.texts)]
    return Document(texts, rebuild_parts, skipped, labels if any(labels) else ())


def rewrite_documents(
    documents: Iterable[Document], convert: Callable[[Iterable[str]], Iterator[str]]
) -> Iterator[Any]:
    """Convert a stream of documents, with batches that cross document boundaries.

    Args:
        documents: The documents to convert.
        convert: Yields one result per text, with every `SPAN_SEPARATOR` kept.

    Yields:
        The new content of each document.
    """
    documents, read_ahead = tee(documents)
    # A document without text sends an empty string, or `tee` would buffer a long run of such documents.
    results = convert(text for document in read_ahead for text in document.texts or [""])
    for document in documents:
        document_results = list(islice(results, len(document.texts) or 1))
        yield document.rebuild(document_results[: len(document.texts)])
