"""Parse CSV and TSV, for conversion, glossaries and datasets.

The `csv` module does not report how a cell was written, which a lossless rewrite needs, and it takes every leading
quotation mark for quoting, although scholars also type one as a ditto mark or to open a quotation.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

TAB = "\t"
DELIMITERS = (",", ";", TAB)
LINE_END = re.compile(r"\r\n?|\n")
# A byte-order mark, and the line in which Excel states the delimiter.
_PREAMBLE = re.compile(r'\ufeff?(?:"?sep=([^\r\n"])"?(?:\r\n?|\n))?', re.IGNORECASE)
_UNCLOSED_CELL = re.compile(r'"(?:[^"]|"")*+')
_SAMPLE_ROW_COUNT = 200

# Returns the index of the expected header among some rows of cells, or None.
HeaderFinder = Callable[[Sequence[Sequence[str]]], int | None]


class Row(NamedTuple):
    """One record of a table.

    Attributes:
        cells: The values, without quoting. An empty line has one empty cell.
        raw_cells: Each cell exactly as the file has it.
        line_end: The line terminator, which is empty at the end of the file.
        line_number: The line on which the row starts, from 1.
    """

    cells: list[str]
    raw_cells: list[str]
    line_end: str
    line_number: int


class Table(NamedTuple):
    """A parsed file. The preamble, followed by each row's delimited raw cells and line end, is its exact text."""

    preamble: str
    delimiter: str
    rows: list[Row]


def _has_stray_quote(row: Row) -> bool:
    """Return whether an unquoted cell starts or ends with a quotation mark that is not a ditto mark."""
    unquoted_cells = (cell.strip() for cell, raw in zip(row.cells, row.raw_cells, strict=True) if cell == raw)
    return any(len(cell) > 1 and '"' in (cell[0], cell[-1]) for cell in unquoted_cells)


class _RowParser:
    """Splits text into rows at one delimiter. With `strict`, a quoted cell that does not end is an error."""

    def __init__(self, text: str, delimiter: str, strict: bool) -> None:
        self.text = text
        self.delimiter = delimiter
        self.strict = strict and delimiter != TAB  # Most programs write TSV without quoting.
        boundary = re.escape(delimiter) + r"\r\n"
        cell_end = rf" *+(?![^{boundary}])"
        unquoted = rf"[^{boundary}]*+"
        excluded = r"\t\r\n" if delimiter == TAB else r"\r\n"
        self.cell_pattern = re.compile(rf' *+"((?:[^"]++|"")*+)"{cell_end}|{unquoted}')
        single_line_content = rf'(?!{cell_end})((?:[^"{excluded}]++|"")*+)'
        self.single_line_cell_pattern = re.compile(rf' *+"{single_line_content}"{cell_end}|{unquoted}')
        # What lies between two ditto marks, if the first is taken to open a quoted cell.
        self.between_ditto_marks = re.compile(rf" *+[{boundary}](?:.*[{boundary}])? *+", re.DOTALL)

    def _parse_row(self, offset: int, line_number: int, cell_pattern: re.Pattern[str]) -> tuple[Row, int]:
        """Return the row that starts at `offset`, and the offset after it."""
        cells = []
        raw_cells = []
        while True:
            match = cell_pattern.match(self.text, offset)
            assert match  # The pattern accepts an empty cell.
            raw_cells.append(match.group())
            cells.append(match.group() if match.group(1) is None else match.group(1).replace('""', '"'))
            offset = match.end()
            if not self.text.startswith(self.delimiter, offset):
                break
            offset += 1
        line_end_match = LINE_END.match(self.text, offset)
        line_end = line_end_match.group() if line_end_match else ""
        return Row(cells, raw_cells, line_end, line_number), offset + len(line_end)

    def _may_hide_rows(self, cell: str) -> bool:
        if self.delimiter == TAB:
            return TAB in cell or bool(LINE_END.search(cell))
        return bool(self.between_ditto_marks.fullmatch(cell))

    def _parse_lines(self, offset: int, end: int, line_number: int) -> tuple[list[Row], int]:
        """Parse each line from `offset` to `end` as a row of its own. Also return the offset after them."""
        rows: list[Row] = []
        while offset < end:
            row, offset = self._parse_row(offset, line_number + len(rows), self.single_line_cell_pattern)
            rows.append(row)
        return rows, offset

    def _check_quotes(self, row: Row) -> None:
        for cell, raw_cell in zip(row.cells, row.raw_cells, strict=True):
            value = raw_cell.strip()
            if cell == raw_cell and len(value) > 1 and _UNCLOSED_CELL.fullmatch(value):
                raise ValueError(
                    f"line {row.line_number} is truncated or wrongly quoted: the cell {value[:30]!r} does not end"
                )

    def parse_rows(self, offset: int) -> Iterator[Row]:
        """Yield the rows from `offset` to the end of the text."""
        line_number = 1 + len(LINE_END.findall(self.text, 0, offset))
        column_count = 0
        while offset < len(self.text):
            row, end = self._parse_row(offset, line_number, self.cell_pattern)
            rows = [row]
            if row.cells != row.raw_cells and any(map(self._may_hide_rows, row.cells)):
                # Two quotation marks are text, not quoting, if each stands in a line that is a complete row.
                expected_count = column_count if column_count > 1 else len(row.cells)
                lines, lines_end = self._parse_lines(offset, end, line_number)
                are_complete = len(lines[0].cells) == len(lines[-1].cells) == expected_count > 1
                if are_complete and (self.delimiter == TAB or not any(map(_has_stray_quote, lines))):
                    rows = lines
                    end = lines_end
            for row in rows:
                if self.strict:
                    self._check_quotes(row)
                column_count = max(column_count, len(row.cells))
                yield row
            line_number += len(LINE_END.findall(self.text, offset, end))
            offset = end


def _detect_delimiter(text: str, offset: int, find_header: HeaderFinder) -> str:
    def score_delimiter(delimiter: str) -> tuple[bool, bool, int]:
        parser = _RowParser(text, delimiter, strict=False)
        rows = [row.cells for row in islice(parser.parse_rows(offset), _SAMPLE_ROW_COUNT)]
        row_counts = Counter(len(cells) for cells in rows if len(cells) > 1)
        regular_row_count = max(row_counts.values(), default=0)
        header_index = find_header(rows)
        # Under a header of one cell, a character that splits the rows is part of their text.
        splits_text = header_index is not None and len(rows[header_index]) == 1 and regular_row_count > 0
        return header_index is not None, not splits_text, regular_row_count

    return max(DELIMITERS, key=score_delimiter)


def parse_table(
    text: str,
    delimiter: str | None = None,
    find_header: HeaderFinder = lambda rows: None,
    strict: bool = True,
) -> Table:
    """Parse delimited text.

    Args:
        text: The decoded file.
        delimiter: The cell delimiter. A `sep=` line overrides it. None selects the one of `DELIMITERS` that yields a
            header and the most rows of equal length.
        find_header: Returns the index of the expected header among some rows of cells, or None.
        strict: Whether a quoted CSV cell that does not end is an error, instead of literal text.

    Returns:
        The table.

    Raises:
        ValueError: A row is truncated or wrongly quoted.
    """
    preamble = _PREAMBLE.match(text)
    assert preamble  # The pattern accepts an empty preamble.
    delimiter = preamble.group(1) or delimiter or _detect_delimiter(text, preamble.end(), find_header)
    return Table(preamble.group(), delimiter, list(_RowParser(text, delimiter, strict).parse_rows(preamble.end())))
