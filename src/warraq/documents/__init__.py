"""File formats. Each reader extracts the text of a file, and rebuilds the file with only that text changed."""

from .conversion import TextConverter, convert_document, read_documents, read_text
from .formats import FORMATS, TEXT, FileFormat, detect_format, resolve_format
from .skipped_words import SkippedWords
from .spans import Document, Selection

__all__ = [
    "FORMATS",
    "TEXT",
    "Document",
    "FileFormat",
    "Selection",
    "SkippedWords",
    "TextConverter",
    "convert_document",
    "detect_format",
    "read_documents",
    "read_text",
    "resolve_format",
]
