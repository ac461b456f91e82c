"""Read files, standard input and in-memory content as bytes or as a stream of decoded text."""

import codecs
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from io import BytesIO
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from w3lib.encoding import html_body_declared_encoding, read_bom

from .spans import Document, Selection

# A file, its content, or None for standard input.
Source = Path | bytes | None
# Receives the number of bytes that were just read.
ReadCallback = Callable[[int], object]

BYTE_ORDER_MARK = "\ufeff"
_BLOCK_BYTES = 1 << 16


def open_source(source: Source) -> AbstractContextManager[BinaryIO]:
    """Open a source for binary reading.

    Args:
        source: A path, a file's content, or None for standard input.

    Returns:
        A context manager for the binary file. It leaves standard input open.
    """
    if source is None:
        return nullcontext(sys.stdin.buffer)
    return BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def _get_encoding(first_block: bytes, encoding: str | None, has_declaration: bool) -> str:
    # These codecs leave the byte-order mark in the text, which is how the output keeps it.
    marked_encoding, _ = read_bom(first_block)
    # The mark of UTF-32 begins with that of UTF-16.
    if marked_encoding and not (encoding and codecs.lookup(encoding).name.startswith("utf-32")):
        return marked_encoding
    return encoding or (html_body_declared_encoding(first_block) if has_declaration else None) or "utf-8"


def _get_decoding_advice(first_block: bytes, encoding: str) -> str:
    if codecs.lookup(encoding).name != "utf-8":
        return "name its real encoding, such as --encoding utf-8"
    if b"\0" in first_block:
        return "it is binary, or UTF-16 without a byte-order mark, so name its --format or --encoding"
    return (
        "save it as UTF-8, or name its encoding, such as --encoding cp1255 (Windows Hebrew) "
        "or --encoding cp1256 (Windows Arabic)"
    )


def read_chunks(
    source: Source, encoding: str | None = None, on_read: ReadCallback | None = None, has_declaration: bool = False
) -> Iterator[str]:
    """Decode a source incrementally. Line ends and a byte-order mark stay in the text.

    Args:
        source: A path, a file's content, or None for standard input.
        encoding: The encoding of content that has no byte-order mark. None means the declared one, or else UTF-8.
        on_read: Called with the size in bytes of each block.
        has_declaration: Whether the format can declare its encoding, as XML and HTML do.

    Yields:
        Consecutive chunks of the text.

    Raises:
        ValueError: The content is binary, or is not valid in the encoding.
    """
    with open_source(source) as file:

        def read_blocks() -> Iterator[bytes]:
            for block in iter(partial(file.read, _BLOCK_BYTES), b""):
                if on_read:
                    on_read(len(block))
                yield block

        blocks = read_blocks()
        first_block = next(blocks, b"")
        encoding = _get_encoding(first_block, encoding, has_declaration)
        try:
            for chunk in codecs.iterdecode(chain([first_block], blocks), encoding):
                # UTF-16 Hebrew with no byte-order mark can be valid UTF-8, and would pass through unconverted.
                if "\0" in chunk:
                    raise ValueError("holds NUL bytes, so it is binary or UTF-16; if it is text, name its --encoding")
                yield chunk
        except UnicodeError as error:
            raise ValueError(f"is not {encoding} text; {_get_decoding_advice(first_block, encoding)}") from error


def read_plain_text(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read a file that has no markup.

    Args:
        chunks: The decoded file.
        selection: Unused, since plain text has no fields.

    Yields:
        One document with one text.
    """
    yield Document(["".join(chunks)], itemgetter(0))
