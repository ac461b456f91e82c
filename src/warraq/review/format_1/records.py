"""The texts that format 1 extracts from JSON, JSON Lines, CSV and TSV files."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO

from .markup import extract_html_texts

_DEFAULT_FIELD = "text"
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,2000}>")
_TABLE_PREAMBLE = re.compile(r"\ufeff?(?:sep=(.)\r?\n)?")
_MAX_HEADER_ROWS = 20
_SAMPLE_ROWS = 200
_SAMPLE_LENGTH = 100_000

Rows = list[list[str]]


def _iter_strings(value: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...] | None]]:
    """Yield each string with the keys of the objects around it, or with None if it is a key."""
    if isinstance(value, str):
        yield value, keys
    elif isinstance(value, list):
        for item in value:
            yield from _iter_strings(item, keys)
    elif isinstance(value, tuple):
        for key, item in value:
            yield key, None
            yield from _iter_strings(item, (*keys, key))


def extract_json_texts(records: Sequence[str], fields: Sequence[str]) -> Iterator[str]:
    """Yield the strings under `fields` in the JSON `records`. The first record with a string sets the default."""
    selected_fields = None
    for record in filter(str.strip, records):
        strings = list(_iter_strings(json.loads(record, object_pairs_hook=tuple, parse_int=len)))
        if selected_fields is None and strings:
            selected_fields = fields or ([_DEFAULT_FIELD] if (_DEFAULT_FIELD, None) in strings else [])
        for text, keys in strings:
            if keys is not None and (not selected_fields or any(field in keys for field in selected_fields)):
                yield from extract_html_texts(text) if _HTML_TAG.search(text) else [text]


def _parse_rows(source: str, separator: str, has_quoting: bool = True) -> Rows:
    csv.field_size_limit(max(len(source), csv.field_size_limit()))
    file = StringIO(source, newline="")
    return list(
        csv.reader(file, delimiter=separator, strict=True, quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE)
    )


def _find_header(rows: Rows, fields: Sequence[str]) -> tuple[int, list[int]] | None:
    """Return the index of the row that has `fields`, and their column indices."""
    names = [field.strip().casefold() for field in fields or [_DEFAULT_FIELD]]
    max_value_count = max((sum(map(bool, row)) for row in rows[:_MAX_HEADER_ROWS]), default=0)
    for index, row in enumerate(rows[:_MAX_HEADER_ROWS]):
        cells = [cell.strip().casefold() for cell in row]
        if all(name in cells for name in names):
            return index, [cells.index(name) for name in names]
        if sum(map(bool, row)) == max_value_count > 1:
            break
    return None


def _score_separator(source: str, separator: str, fields: Sequence[str]) -> tuple[bool, bool, int]:
    sample = source[: source.find("\n", _SAMPLE_LENGTH) + 1 or None]
    for closing_quote in ("", '"'):
        with suppress(csv.Error):
            rows = _parse_rows(sample + closing_quote, separator)
            header = _find_header(rows, fields)
            regular_count = max(Counter(len(row) for row in rows[:_SAMPLE_ROWS] if len(row) > 1).values(), default=0)
            return bool(header), not header or len(rows[header[0]]) > 1 or not regular_count, regular_count
    return False, False, -1


def _select_cells(rows: Rows, fields: Sequence[str]) -> list[str]:
    width = max(map(len, rows), default=0)
    if header := _find_header(rows, fields):
        header_index, columns = header
    elif all(field.isdecimal() and 0 < int(field) <= width for field in fields):
        header_index = -1
        columns = [int(field) - 1 for field in fields] or list(range(width))
    else:
        raise ValueError(f"has no columns for fields={fields!r}")
    return [row[column] for row in rows[header_index + 1 :] for column in dict.fromkeys(columns) if column < len(row)]


def extract_table_texts(source: str, fields: Sequence[str], is_tsv: bool) -> list[str]:
    """Return the cells of the columns `fields` in the CSV or TSV `source`."""
    preamble = _TABLE_PREAMBLE.match(source)
    assert preamble
    body = source[preamble.end() :]
    if not is_tsv:
        separator = preamble[1] or max(",;\t", key=lambda candidate: _score_separator(body, candidate, fields))
        return _select_cells(_parse_rows(body, separator), fields)
    try:
        rows = _parse_rows(body, "\t")
    except csv.Error:
        rows = _parse_rows(body, "\t", has_quoting=False)
    return _select_cells(rows, fields)
