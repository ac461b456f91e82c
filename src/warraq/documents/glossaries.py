"""Load glossaries in every table format. `modeling/`, which runs without this package, reads only delimited text."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ..modeling import decoding_glossary
from ..modeling.decoding_glossary import Glossary, GlossaryLike, RowParser
from ..modeling.decoding_glossary_files import NumberedRow, parse_delimited_rows
from .formats import WORKBOOK_FORMATS, resolve_format


def _parse_workbook_rows(content: bytes) -> Iterable[NumberedRow]:
    # Importing lxml would slow the start of every run without a workbook.
    from .workbook import Workbook

    worksheet = next(Workbook(content).read_worksheets(), None)
    return zip(worksheet.row_numbers, worksheet.rows, strict=True) if worksheet else []


def _get_row_parser(path: Path) -> RowParser:
    try:
        return _parse_workbook_rows if resolve_format(path) in WORKBOOK_FORMATS else parse_delimited_rows
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def parse_glossary(content: bytes, name: str) -> Glossary:
    """Parse the content of a glossary file.

    Args:
        content: The bytes of a CSV, TSV or .xlsx file. Of a workbook, the first visible worksheet is read.
        name: The file's name, whose extension tells the format.

    Returns:
        The glossary.
    """
    return decoding_glossary.parse_glossary(content, name, _get_row_parser(Path(name)))


def load_glossary(glossary: GlossaryLike) -> Glossary | None:
    """Convert the value of a `glossary` option. A file is read once, until it changes.

    Args:
        glossary: The path of a CSV, TSV or .xlsx file, a mapping from words to readings, a `Glossary`, or None.

    Returns:
        The glossary, or None for None.
    """
    if isinstance(glossary, str | PathLike):
        return decoding_glossary.load_glossary(glossary, _get_row_parser(Path(glossary)))
    return decoding_glossary.load_glossary(glossary)
