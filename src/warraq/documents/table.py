"""CSV and TSV. An unchanged cell keeps its quoting, and every row keeps its line end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from ..modeling.utils_tables import TAB, HeaderFinder, Row, Table, parse_table
from .spans import Document, Selection
from .table_layout import NO_HEADER, TableLayout, find_layout, find_selected_header

# A spreadsheet evaluates a cell that starts like this.
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")


def check_row_lengths(rows: Sequence[Row], column_count: int, delimiter: str) -> None:
    """Reject a row with too many cells: an unquoted delimiter has split one, and shifted those after it.

    Args:
        rows: The data rows.
        column_count: The number of columns in the table.
        delimiter: The table's delimiter.

    Raises:
        ValueError: A row has a value beyond the last column.
    """
    for row in rows:
        if any(cell.strip() for cell in row.cells[column_count:]):
            raise ValueError(
                f"line {row.line_number} has {len(row.cells)} cells, but the table has {column_count} columns; "
                f"put quotation marks around the cell that contains {delimiter!r}"
            )


def parse_delimited_text(text: str, is_tsv: bool, find_header: HeaderFinder) -> Table:
    """Parse a CSV or TSV file.

    Args:
        text: The decoded file.
        is_tsv: Whether tabs are expected. A file without any may still use another delimiter, if its header shows it.
        find_header: Returns the index of the expected header among some rows of cells, or None.

    Returns:
        The table.
    """
    if is_tsv and TAB not in text:
        rows = [row.cells for row in parse_table(text, None, find_header, strict=False).rows]
        header_index = find_header(rows)
        is_tsv = header_index is None or len(rows[header_index]) == 1
    return parse_table(text, TAB if is_tsv else None, find_header)


def _format_cell(value: str, delimiter: str, old_value: str = "", old_raw_cell: str = "") -> str:
    """Return `value` as a raw cell, in the style of the cell that it replaces."""
    if _FORMULA_START.match(value) and not _FORMULA_START.match(old_value):
        value = "'" + value
    quoted = '"' + value.replace('"', '""') + '"'
    if old_raw_cell != old_value:
        return old_raw_cell[: old_raw_cell.index('"')] + quoted + old_raw_cell[old_raw_cell.rindex('"') + 1 :]
    if any(character in value for character in (delimiter, "\r", "\n")):
        return quoted
    if value.lstrip().startswith('"') and not old_value.lstrip().startswith('"'):
        return quoted
    return quoted if delimiter != TAB and '"' in value and '"' not in old_value else value


class _TableRewriter:
    """Creates one document for each row of a table."""

    def __init__(self, table: Table, layout: TableLayout, new_column: str | None) -> None:
        self.table = table
        self.layout = layout
        self.new_column = new_column
        self.column_count = max((len(row.cells) for row in table.rows[max(layout.header_index, 0) :]), default=0)

    def _rebuild_row(self, row_index: int, column_indices: list[int], results: list[str]) -> str:
        row = self.table.rows[row_index]
        delimiter = self.table.delimiter
        raw_cells = list(row.raw_cells)
        if not self.new_column:
            for index, result in zip(column_indices, results, strict=True):
                if result != row.cells[index]:
                    raw_cells[index] = _format_cell(result, delimiter, row.cells[index], raw_cells[index])
        elif row_index >= self.layout.header_index and raw_cells != [""]:
            value = self.new_column if row_index == self.layout.header_index else "".join(results)
            raw_cells += [""] * (self.column_count - len(raw_cells))
            raw_cells.append(_format_cell(value, delimiter))
        return delimiter.join(raw_cells) + row.line_end

    def create_documents(self) -> Iterator[Document]:
        """Yield the preamble and then each row."""
        yield Document([], lambda results: self.table.preamble)
        for row_index, row in enumerate(self.table.rows):
            column_indices = []
            skipped = []
            for column_index, cell in enumerate(row.cells):
                if reason := self.layout.get_skip_reason(row_index, column_index, cell):
                    skipped.append((reason, cell))
                elif row.raw_cells != [""]:
                    column_indices.append(column_index)
            texts = [row.cells[index] for index in column_indices]
            yield Document(texts, partial(self._rebuild_row, row_index, column_indices), skipped)


def _read_table(chunks: Iterator[str], selection: Selection, is_tsv: bool) -> Iterator[Document]:
    table = parse_delimited_text("".join(chunks), is_tsv, partial(find_selected_header, selection=selection))
    layout = find_layout([row.cells for row in table.rows], selection)
    if layout.column_indices is not None:
        column_count = len(layout.header)
        if layout.header_index == NO_HEADER:
            row_counts = Counter(len(row.cells) for row in table.rows if len(row.cells) > max(layout.column_indices))
            [(column_count, _)] = row_counts.most_common(1)
        check_row_lengths(table.rows[layout.header_index + 1 :], column_count, table.delimiter)
    return _TableRewriter(table, layout, selection.new_column).create_documents()


def read_csv(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read a table that commas, semicolons or tabs delimit.

    Args:
        chunks: The decoded file.
        selection: The columns to convert, and the name of a column to add.

    Returns:
        A document for each row, with a text for each selected cell.
    """
    return _read_table(chunks, selection, is_tsv=False)


def read_tsv(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read a table that tabs delimit.

    Args:
        chunks: The decoded file.
        selection: The columns to convert, and the name of a column to add.

    Returns:
        A document for each row, with a text for each selected cell.
    """
    return _read_table(chunks, selection, is_tsv=True)
