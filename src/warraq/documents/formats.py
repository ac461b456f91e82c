"""The registry of file formats: their extensions, their properties and their readers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from .spans import Document, Selection
from .text_files import ReadCallback, Source, open_source, read_chunks


@dataclass(frozen=True)
class FileFormat:
    """A file format that can be read and written.

    Attributes:
        extensions: Its lower-case extensions, the usual one first.
        reader: The reader, as `module:function` in this package. It is imported on first use, so that converting
            plain text does not pay for importing every parser. It takes the content and a `Selection`, and returns
            an iterator of documents. A binary format without fields takes only the content, and returns one.
        is_binary: Whether the reader takes bytes instead of decoded text.
        is_streamed: Whether the reader holds only a part of the file at a time.
        has_declaration: Whether a file can declare its encoding.
        has_fields: Whether `Selection.fields` applies.
        is_table: Whether a column can be added.
    """

    extensions: tuple[str, ...]
    reader: str
    is_binary: bool = False
    is_streamed: bool = False
    has_declaration: bool = False
    has_fields: bool = False
    is_table: bool = False

    def read_documents(
        self, source: Source, encoding: str | None, selection: Selection, on_read: ReadCallback | None = None
    ) -> Iterator[Document]:
        """Parse a source in this format.

        Args:
            source: A path, a file's content, or None for standard input.
            encoding: See `read_chunks`. A binary format ignores it.
            selection: Which text to convert.
            on_read: Called with the size in bytes of each block of a text format.

        Returns:
            The file's records, in order, or one document for the whole file.
        """
        reader = resolve_name(f"{__package__}.{self.reader}")
        if not self.is_binary:
            return reader(read_chunks(source, encoding, on_read, self.has_declaration), selection)
        with open_source(source) as file:
            content = file.read()
        return reader(content, selection) if self.has_fields else iter([reader(content)])


TEXT = "text"
FORMATS = {
    TEXT: FileFormat((".txt",), "text_files:read_plain_text", is_streamed=True),
    "markdown": FileFormat((".md", ".markdown"), "markdown:read_markdown"),
    "docx": FileFormat((".docx",), "docx:read_docx", is_binary=True),
    "docm": FileFormat((".docm",), "docx:read_docx", is_binary=True),
    "odt": FileFormat((".odt",), "odt:read_odt", is_binary=True),
    "html": FileFormat((".html", ".htm", ".xhtml"), "html:read_html", has_declaration=True),
    "xml": FileFormat((".xml", ".tei", ".alto"), "xml:read_xml", has_declaration=True),
    "json": FileFormat((".json",), "json:read_json", has_fields=True),
    "jsonl": FileFormat((".jsonl", ".ndjson"), "json:read_jsonl", is_streamed=True, has_fields=True),
    "csv": FileFormat((".csv",), "table:read_csv", has_fields=True, is_table=True),
    "tsv": FileFormat((".tsv", ".tab"), "table:read_tsv", has_fields=True, is_table=True),
    "xlsx": FileFormat((".xlsx",), "xlsx:read_xlsx", is_binary=True, has_fields=True, is_table=True),
    "xlsm": FileFormat((".xlsm",), "xlsx:read_xlsx", is_binary=True, has_fields=True, is_table=True),
}
WORKBOOK_FORMATS = ("xlsx", "xlsm")
_FORMAT_BY_EXTENSION = {extension: name for name, entry in FORMATS.items() for extension in entry.extensions}

# Extension: (description, what to do instead).
_UNSUPPORTED_FORMATS = {
    ".doc": ("a Word 97-2003 document", "save it as .docx"),
    ".dot": ("a Word 97-2003 template", "save it as .docx"),
    ".dotx": ("a Word template", "save it as .docx"),
    ".rtf": ("an RTF document", "save it as .docx"),
    ".pages": ("a Pages document", "export it as .docx"),
    ".wpd": ("a WordPerfect document", "save it as .docx"),
    ".pdf": ("a PDF document", "save its text as .txt or .docx"),
    ".djvu": ("a DjVu document", "save its text as .txt"),
    ".epub": ("an EPUB book", "save it as .docx or .html"),
    ".mobi": ("a Mobipocket book", "save it as .docx or .html"),
    ".xls": ("an Excel 97-2003 workbook", "save it as .xlsx"),
    ".xlsb": ("an Excel binary workbook", "save it as .xlsx"),
    ".ods": ("an OpenDocument spreadsheet", "save it as .xlsx or .csv"),
    ".numbers": ("a Numbers spreadsheet", "export it as .xlsx or .csv"),
    ".parquet": ("a Parquet table", "save it as .jsonl or .csv"),
    ".ppt": ("a PowerPoint presentation", "save its text as .txt or .docx"),
    ".pptx": ("a PowerPoint presentation", "save its text as .txt or .docx"),
    ".odp": ("an OpenDocument presentation", "save its text as .txt or .docx"),
    ".zip": ("a ZIP archive", "extract it, and name the directory"),
    ".gz": ("a gzip archive", "decompress it first"),
}


def detect_format(path: Path) -> str | None:
    """Look up a file's format by its extension, in either case.

    Args:
        path: The file, which need not exist.

    Returns:
        A key of `FORMATS`, or None.
    """
    return _FORMAT_BY_EXTENSION.get(path.suffix.lower())


def is_known_extension(extension: str) -> bool:
    """Return whether `extension`, with its dot, names a document format, supported or not.

    Args:
        extension: A file extension, in upper or lower case.

    Returns:
        True if the format is supported, or is rejected by its extension.
    """
    return extension.lower() in _FORMAT_BY_EXTENSION or extension.lower() in _UNSUPPORTED_FORMATS


def resolve_format(source: Source, format_name: str | None = None) -> str:
    """Decide the format in which to read a source.

    Args:
        source: A path, a file's content, or None for standard input.
        format_name: A key of `FORMATS`, which overrides the extension.

    Returns:
        A key of `FORMATS`. A source without a known extension is plain text.

    Raises:
        ValueError: `format_name` is unknown, or the extension names an unsupported format.
    """
    if format_name:
        if format_name not in FORMATS:
            raise ValueError(f"format_name={format_name!r} is not one of {', '.join(FORMATS)}")
        return format_name
    if not isinstance(source, Path):
        return TEXT
    if source.suffix.lower() in _UNSUPPORTED_FORMATS:
        description, advice = _UNSUPPORTED_FORMATS[source.suffix.lower()]
        raise ValueError(f"is {description} ({source.suffix}), which Warraq does not read; {advice}")
    return detect_format(source) or TEXT
