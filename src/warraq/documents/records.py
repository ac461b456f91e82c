"""Read a table or a JSON file as records, for fine-tuning and evaluation."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..modeling.utils_table_headers import Rows, find_named_header, normalize_column_name
from .fields import format_names
from .formats import FORMATS, TEXT, WORKBOOK_FORMATS, resolve_format
from .spans import create_depth_error
from .table import check_row_lengths, parse_delimited_text
from .text_files import BYTE_ORDER_MARK, read_chunks
from .workbook import Workbook

Record = dict[str, Any]
# Alternative sets of column names, in order of preference.
ColumnSets = Sequence[Sequence[str]]


def _find_header(rows: Rows, column_sets: ColumnSets) -> int | None:
    header_indices = (find_named_header(rows, names, is_required=True) for names in column_sets)
    return next((index for index in header_indices if index is not None), None)


def _create_columns_error(names: Sequence[str], column_sets: ColumnSets) -> ValueError:
    expected = ", or ".join(" and ".join(map(repr, column_set)) for column_set in column_sets)
    return ValueError(f"needs the columns {expected}; its columns are {format_names(names) or 'none'}")


def _create_records(rows: Rows, column_sets: ColumnSets) -> list[Record]:
    header_index = _find_header(rows, column_sets)
    if header_index is None:
        raise _create_columns_error(max(rows, key=len, default=[]), column_sets)
    # Of two columns with one name, the first is used.
    column_indices: dict[str, int] = {}
    for index, name in enumerate(rows[header_index]):
        column_indices.setdefault(normalize_column_name(name), index)
    return [
        {name: cells[index] if index < len(cells) else "" for name, index in column_indices.items()}
        for cells in rows[header_index + 1 :]
        if any(cell.strip() for cell in cells)
    ]


def _parse_delimited_records(text: str, is_tsv: bool, column_sets: ColumnSets) -> list[Record]:
    table = parse_delimited_text(text, is_tsv, partial(_find_header, column_sets=column_sets))
    rows = [row.cells for row in table.rows]
    header_index = _find_header(rows, column_sets)
    if header_index is not None:
        check_row_lengths(table.rows[header_index + 1 :], len(rows[header_index]), table.delimiter)
    return _create_records(rows, column_sets)


def _parse_workbook_records(content: bytes, column_sets: ColumnSets) -> list[Record]:
    """Return the records of every sheet that has the columns."""
    sheets = [worksheet.rows for worksheet in Workbook(content).read_worksheets()]
    matching_sheets = [rows for rows in sheets if _find_header(rows, column_sets) is not None]
    return [record for rows in matching_sheets or sheets for record in _create_records(rows, column_sets)]


def _parse_json_records(text: str, column_sets: ColumnSets) -> list[Record]:
    """Parse consecutive JSON values, each a record or an array of records. That covers JSON and JSON Lines."""
    decoder = json.JSONDecoder()
    text = text.rstrip()
    records = []
    offset = 0
    while offset < len(text):
        if text[offset].isspace() or text[offset] == BYTE_ORDER_MARK:
            offset += 1
            continue
        try:
            value, offset = decoder.raw_decode(text, offset)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {error.lineno} is not valid JSON: {error.msg} at column {error.colno}") from error
        except RecursionError as error:
            raise create_depth_error() from error
        records += value if isinstance(value, list) else [value]
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise ValueError(f"record {number} must be a JSON object, got {type(record).__name__}")
    keys = dict.fromkeys(key for record in records for key in record)
    if records and not any(keys.keys() >= set(names) for names in column_sets):
        raise _create_columns_error(list(keys), column_sets)
    return records


def _read_records(path: Path, column_sets: ColumnSets, encoding: str | None) -> list[Record]:
    format_name = resolve_format(path)
    if format_name != TEXT and not FORMATS[format_name].has_fields:
        raise ValueError("has no records; use a .csv, .tsv, .xlsx, .json or .jsonl file")
    if format_name in WORKBOOK_FORMATS:
        return _parse_workbook_records(path.read_bytes(), column_sets)
    text = "".join(read_chunks(path, encoding))
    if not text.removeprefix(BYTE_ORDER_MARK).strip():
        return []
    if format_name in ("json", "jsonl"):
        return _parse_json_records(text, column_sets)
    return _parse_delimited_records(text, format_name == "tsv", column_sets)


def read_records(path: Path, column_sets: ColumnSets, encoding: str | None = None) -> list[Record]:
    """Read every record of a file, with the parser that conversion uses.

    Args:
        path: A CSV, TSV, .xlsx, JSON or JSON Lines file. Any other extension is read as delimited text.
        column_sets: Alternative sets of column names, in order of preference. The file must have all of one set.
        encoding: The encoding of a file without a byte-order mark. None means UTF-8.

    Returns:
        The records, with all their columns. A table's keys are in lower case with underscores, and its values are
        strings.

    Raises:
        ValueError: The file is empty or invalid, or lacks the columns. The message begins with `path`.
    """
    try:
        records = _read_records(path, column_sets, encoding)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    if not records:
        raise ValueError(f"{path}: is empty: it has no records")
    return records
