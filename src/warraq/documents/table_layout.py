"""Decide which cells of a table to convert. CSV, TSV and workbooks share these rules."""

from collections.abc import Sequence
from typing import NamedTuple

from ..modeling.utils_table_headers import (
    Rows,
    find_first_full_row,
    find_named_header,
    infer_header,
    normalize_column_name,
)
from .fields import DEFAULT_FIELD, FILE_NAMES, format_names, is_file_name
from .spans import Selection

NO_HEADER = -1


class TableLayout(NamedTuple):
    """The header of a table and its selected columns.

    Attributes:
        header_index: The index of the header row, or `NO_HEADER`.
        header: The column names, if there is a header.
        column_indices: The selected columns, or None for all of them.
    """

    header_index: int
    header: Sequence[str]
    column_indices: list[int] | None

    def get_skip_reason(self, row_index: int, column_index: int, cell: str) -> str | None:
        """Explain why a cell is not converted.

        Args:
            row_index: The cell's row, from 0.
            column_index: Its column, from 0.
            cell: Its value.

        Returns:
            A reason for `Document.skipped`, or None if the cell is converted.
        """
        if row_index <= self.header_index:
            return "the header row" if row_index == self.header_index else "the rows above the header"
        if self.column_indices is None:
            return FILE_NAMES if is_file_name(cell) else None
        if column_index in self.column_indices:
            return None
        name = self.header[column_index].strip() if column_index < len(self.header) else ""
        return f"column {format_names([name]) if name else column_index + 1} (not selected)"


def find_selected_header(rows: Rows, selection: Selection) -> int | None:
    """Return the index of the row that names the columns of `selection`, or the default column, or else None.

    Args:
        rows: The cells of the table's first rows.
        selection: The user's choice of columns.

    Returns:
        The index of the header row, or None.
    """
    if selection.has_header is False:
        return None
    names = [field for field in selection.fields if not field.isdecimal()]
    return find_named_header(rows, names or [DEFAULT_FIELD], is_required=bool(names))


def _create_missing_column_error(rows: Rows, names: Sequence[str]) -> ValueError:
    """Return an error that names the first of `names` that `rows` lack, and the columns that they have."""
    missing_name = next((name for name in names if find_named_header(rows, [name], True) is None), names[0])
    header_index = find_first_full_row(rows)
    columns = "it is empty" if header_index is None else f"its columns are {format_names(rows[header_index])}"
    return ValueError(f"has no column {missing_name!r}; {columns}")


def _find_column(field: str, header: Sequence[str], column_count: int) -> int | None:
    if field in header:
        return header.index(field)
    names = list(map(normalize_column_name, header))
    if normalize_column_name(field) in names:
        return names.index(normalize_column_name(field))
    return int(field) - 1 if field.isdecimal() and 0 < int(field) <= column_count else None


def _check_new_column(layout: TableLayout, name: str) -> None:
    if layout.column_indices is None or len(layout.column_indices) > 1:
        raise ValueError(f"--add-column {name!r} needs exactly one --column")
    if layout.header_index == NO_HEADER:
        raise ValueError(f"--add-column {name!r} needs a header row; if the first row is one, pass --header")
    if normalize_column_name(name) in map(normalize_column_name, layout.header):
        raise ValueError(f"already has a column {name!r}; give --add-column another name")


def find_layout(rows: Rows, selection: Selection) -> TableLayout:
    """Locate the header and the selected columns.

    Args:
        rows: The cells of each row.
        selection: Column names or numbers. Without any, the default column is selected, or else all columns.

    Returns:
        The layout.

    Raises:
        ValueError: A selected column does not exist, or the table cannot take `selection.new_column`.
    """
    fields = list(selection.fields)
    column_count = max(map(len, rows), default=0)
    header_index = find_selected_header(rows, selection)
    if header_index is not None:
        fields = fields or [DEFAULT_FIELD]
    elif selection.has_header is not False:
        # A number beyond the last column can only be a name, such as a year.
        has_numeric_name = any(field.isdecimal() and int(field) > column_count for field in fields)
        header_index = find_first_full_row(rows) if selection.has_header or has_numeric_name else infer_header(rows)

    header = [] if header_index is None else rows[header_index]
    column_indices = []
    for field in fields:
        column_index = _find_column(field, header, column_count)
        if column_index is None:
            raise _create_missing_column_error(rows, [name for name in fields if not name.isdecimal()] or [field])
        column_indices.append(column_index)
    layout = TableLayout(
        NO_HEADER if header_index is None else header_index, header, sorted(set(column_indices)) or None
    )
    if selection.new_column:
        _check_new_column(layout, selection.new_column)
    return layout
