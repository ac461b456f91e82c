"""Parse glossary files: a table of words and readings, with an optional title, header and comments."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .text_arabic import ARABIC_WORD, get_lookup_key, normalize_arabic_word
from .text_hebrew import HEBREW_WORD
from .utils_table_headers import is_column_label
from .utils_tables import LINE_END, TAB, parse_table

# Increase this, and add a migration, when a stored glossary would no longer mean the same.
GLOSSARY_VERSION = 1
_VERSION_COMMENT = re.compile(r"#\s*warraq glossary (\d{1,9})")
_COMMENT_LINE = re.compile(r"^[ \ufeff]*#.*", re.MULTILINE)
_NON_TAB_DELIMITER = re.compile("[;,]")
# What is left of text that was saved in an encoding without its script, and a spreadsheet's error values.
_LOST_TEXT = re.compile(r"[?\s]*+(?<=\?)\Z|.*\ufffd|#(?:NAME\?|N/A|[A-Z/0]+!)\Z")

# A row's line number and cells.
NumberedRow = tuple[int, Sequence[str]]


class GlossaryRow(NamedTuple):
    """An entry as it was typed, with its line number if it comes from a file."""

    source: str
    reading: str
    line_number: int | None = None


def check_not_lost(cell: str) -> None:
    """Raise `ValueError` if `cell` is what a wrong encoding or a failed formula leaves of a word.

    Args:
        cell: The text of one cell of a glossary file.
    """
    if _LOST_TEXT.match(cell.strip()):
        raise ValueError(f"{cell!r} is not a word: its text was lost; retype it, and save the file as UTF-8")


def _check_version(line: str) -> None:
    match = _VERSION_COMMENT.search(line)
    if match and int(match.group(1)) > GLOSSARY_VERSION:
        raise ValueError(f"it has format {match.group(1)}, and this Warraq reads {GLOSSARY_VERSION}: upgrade Warraq")


def _get_line_delimiter(line: str, default: str) -> str:
    # Lines that were appended by hand or by another program may use another delimiter.
    return TAB if TAB in line else next(iter(_NON_TAB_DELIMITER.findall(line)), default)


def _parse_entry_lines(text: str, first_line_number: int) -> list[NumberedRow]:
    """Parse each line of `text` alone, so that a quotation ends with its line. Return [] unless all are entries."""
    rows: list[NumberedRow] = []
    for line_number, line in enumerate(text.split("\n"), start=first_line_number):
        try:
            cells = next(csv.reader([line], delimiter=_get_line_delimiter(line, TAB), skipinitialspace=True))
        except csv.Error:
            return []
        if any(map(str.strip, cells)):
            rows.append((line_number, cells))
    return rows if all(len(cells) > 1 and _has_word(cells[0]) for _, cells in rows) else []


def parse_delimited_rows(content: bytes) -> Iterator[NumberedRow]:
    """Split a delimited glossary file into cells.

    Args:
        content: The file, in UTF-8 or with a byte-order mark.

    Yields:
        Each row's line number and cells.

    Raises:
        ValueError: The file has another encoding, or a later format version.
    """
    try:
        # This honours a byte-order mark, and unlike `w3lib` adds no dependency to the Hub's remote code.
        text = LINE_END.sub("\n", content.decode(json.detect_encoding(content)))
    except UnicodeError as error:
        raise ValueError("a glossary must be Unicode text; save it as UTF-8") from error
    _check_version(text)
    table = parse_table(_COMMENT_LINE.sub("", text), strict=False)
    for row in table.rows:
        line = table.delimiter.join(row.raw_cells)
        delimiter = _get_line_delimiter(line, table.delimiter)
        has_open_quotation = "\n" in line or any(cell.lstrip().rfind('"') == 0 for cell in row.raw_cells)
        if has_open_quotation and (entry_rows := _parse_entry_lines(line, row.line_number)):
            yield from entry_rows
        elif table.preamble or delimiter == table.delimiter:
            yield row.line_number, row.cells
        else:
            yield row.line_number, parse_table(line, delimiter, strict=False).rows[0].cells


def _has_word(cell: str) -> bool:
    return bool(HEBREW_WORD.search(cell) or ARABIC_WORD.search(cell))


def _is_header(cells: Sequence[str]) -> bool:
    """Return whether a row that precedes all entries names the columns. A plausible entry is never a header."""
    names = [cell for cell in cells if cell][:2]
    if len(names) < 2:
        return False
    source, reading = names
    if not _has_word(source):
        return not any(map(_has_word, cells[2:])) and (not _has_word(reading) or is_column_label(reading))
    if HEBREW_WORD.search(source):
        return source != reading and not ARABIC_WORD.search(reading) and any(map(is_column_label, names))
    # An Arabic entry has the same letters on both sides, and marks on the second.
    source_spellings, reading_spellings = ([*map(normalize_arabic_word, ARABIC_WORD.findall(name))] for name in names)
    source_keys = [get_lookup_key(spelling.letters) for spelling in source_spellings]
    reading_keys = [get_lookup_key(spelling.letters) for spelling in reading_spellings]
    has_marks = any(any(spelling.marks) for spelling in reading_spellings)
    return source_keys != reading_keys and not has_marks and not HEBREW_WORD.search(reading)


def _drop_title_and_header(rows: list[NumberedRow]) -> list[NumberedRow]:
    first_entry_index = 0
    for index, (_, cells) in enumerate(rows):
        filled_cells = [cell for cell in cells if cell]
        is_lost = any(map(_LOST_TEXT.match, filled_cells))
        if is_lost:
            break
        if _is_header(cells) or (index == first_entry_index and not any(map(_has_word, cells))):
            first_entry_index = index + 1
        elif len(filled_cells) > 1 and any(map(_has_word, cells)):
            break
        # A single cell in Hebrew or Arabic is a title if a header follows, and otherwise an incomplete entry.
    return rows[first_entry_index:]


def extract_glossary_rows(numbered_rows: Iterable[NumberedRow]) -> Iterator[GlossaryRow]:
    """Select the entries among the rows of a table.

    Args:
        numbered_rows: Each row's line number and cells.

    Yields:
        The entries, without empty rows, comments, the title, the header and leading columns of identifiers.

    Raises:
        ValueError: A row has only one column, or the table has a later format version.
    """
    rows: list[NumberedRow] = []
    for line_number, cells in numbered_rows:
        cells = [cell.strip() for cell in cells]
        if any(cells) and cells[0].startswith("#"):
            _check_version(cells[0])
        elif any(cells):
            rows.append((line_number, cells))
    rows = _drop_title_and_header(rows)
    word_columns = (
        index for _, cells in rows for index, cell in enumerate(cells) if _has_word(cell) or _LOST_TEXT.match(cell)
    )
    source_column = min(word_columns, default=0)
    for line_number, cells in rows:
        if len(cells) < source_column + 2:
            raise ValueError(f"line {line_number}: it needs two columns, separated by a tab, a comma or a semicolon")
        yield GlossaryRow(cells[source_column], cells[source_column + 1], line_number)
