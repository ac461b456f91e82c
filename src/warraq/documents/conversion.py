"""Read or convert one file, in any registered format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ..modeling.text_windows import SPAN_SEPARATOR
from .formats import FORMATS, resolve_format
from .skipped_words import SkippedWords
from .spans import Document, Selection, rewrite_documents
from .text_files import ReadCallback, Source

# Yields one result for each text, in order, with every `SPAN_SEPARATOR` kept.
TextConverter = Callable[[Iterable[str]], Iterator[str]]


def encode_output(content: str | bytes) -> bytes:
    """Return `content` as UTF-8. An unpaired surrogate, which JSON can hold, is written as its escape.

    Args:
        content: Text, or bytes that are already encoded.

    Returns:
        The bytes to write.
    """
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


def extract_texts(documents: Iterable[Document]) -> Iterator[str]:
    """Return the texts of `documents`, without the separators that stand for their markup.

    Args:
        documents: The documents that a reader returned.

    Returns:
        One string for each text.
    """
    return (text.replace(SPAN_SEPARATOR, "") for document in documents for text in document.texts)


def read_documents(
    source: Source,
    format_name: str | None = None,
    encoding: str | None = None,
    selection: Selection | None = None,
    on_read: ReadCallback | None = None,
    skipped: SkippedWords | None = None,
) -> Iterator[Document]:
    """Parse a file into documents.

    Args:
        source: A path, a file's content, or None for standard input.
        format_name: A key of `FORMATS`. None means the format of the extension, or else plain text.
        encoding: The encoding of a file without a byte-order mark. None means the declared one, or else UTF-8.
        selection: Which text to convert, and where the result goes.
        on_read: Called with the size in bytes of each block of a text format.
        skipped: Receives the counts of the words that the reader leaves out, as the documents are consumed.

    Returns:
        The file's records, in order, or one document for the whole file.

    Raises:
        ValueError: The format is unsupported, or the file is invalid. The message continues the file's name.
    """
    file_format = FORMATS[resolve_format(source, format_name)]
    documents = file_format.read_documents(source, encoding, selection or Selection(), on_read)
    return skipped.count_documents(documents) if skipped else documents


def read_text(
    path: Path,
    encoding: str | None = None,
    format_name: str | None = None,
    fields: Sequence[str] = (),
    skipped: SkippedWords | None = None,
) -> str:
    """Read all of a file's text, without its markup.

    Args:
        path: The file.
        encoding: See `read_documents`.
        format_name: See `read_documents`.
        fields: The JSON keys or table columns to read.
        skipped: See `read_documents`.

    Returns:
        The text, with a line for each record or note.

    Raises:
        ValueError: The file is invalid. The message begins with `path`.
    """
    try:
        return "\n".join(extract_texts(read_documents(path, format_name, encoding, Selection(fields), skipped=skipped)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def convert_document(
    source: Source,
    convert_texts: TextConverter,
    *,
    format_name: str | None = None,
    selection: Selection | None = None,
    encoding: str | None = None,
    skipped: SkippedWords | None = None,
) -> bytes:
    """Convert the text of one file, and leave the rest of it unchanged.

    Args:
        source: A path, a file's content, or None for standard input.
        convert_texts: Yields one result for each text, in order, with every `SPAN_SEPARATOR` kept.
        format_name: See `read_documents`.
        selection: See `read_documents`.
        encoding: See `read_documents`.
        skipped: See `read_documents`.

    Returns:
        The converted file, in the format of the source. Text formats are encoded as UTF-8.
    """
    documents = read_documents(source, format_name, encoding, selection, skipped=skipped)
    return b"".join(map(encode_output, rewrite_documents(documents, convert_texts)))
