"""Recognise the header row of a table."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median

Rows = Sequence[Sequence[str]]

# A title may stand above the header.
_MAX_HEADER_INDEX = 20
_SAMPLE_ROW_COUNT = 200
_MAX_LABEL_WORDS = 3
# The share of a column's cells that must differ in kind from its first cell.
_MIN_CONTRAST_SHARE = 0.8

_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_NAME_SEPARATORS = re.compile(r"[\s_-]+")
_NUMBER, _HEBREW, _ARABIC, _OTHER = "number", "hebrew", "arabic", "other"
_CELL_KINDS = {
    _HEBREW: re.compile("[\u05d0-\u05ea]"),
    _ARABIC: re.compile("[\u0621-\u064a]"),
    _NUMBER: re.compile(r"^[\W\d_]*+(?<=\d)$"),
}
_ARTICLE = re.compile("^(?:\N{HEBREW LETTER HE}|\N{ARABIC LETTER ALEF}\N{ARABIC LETTER LAM})")

# Words of column names in modern Hebrew and Arabic. Those that are also common Judeo-Arabic words are left out.
_LABEL_WORDS = frozenset(
    """
    טקסט
    מילה
    מילים
    מונח
    קריאה
    תעתיק
    תעתוק
    תרגום
    ניקוד
    מקור
    תוכן
    הערה
    הערות
    מספר
    מזהה
    כותרת
    ערבית
    نص
    كلمة
    قراءة
    ترجمة
    تشكيل
    محتوى
    ملاحظات
    رقم
    عنوان
    """.split()
)


def normalize_column_name(name: str) -> str:
    """Return `name` in lower case, without direction marks, and with underscores between its words.

    Args:
        name: A header cell, or a column name that the user gave.

    Returns:
        The key by which column names are compared.
    """
    name = unicodedata.normalize("NFKC", _DIRECTION_MARKS.sub("", name))
    return _NAME_SEPARATORS.sub("_", name.strip().casefold())


def is_column_label(cell: str) -> bool:
    """Return whether `cell` is short, and has a word that is usual in Hebrew or Arabic column names.

    Args:
        cell: The text of one cell.

    Returns:
        True if the cell looks like a column name.
    """
    words = normalize_column_name(cell).split("_")
    return len(words) <= _MAX_LABEL_WORDS and any({word, _ARTICLE.sub("", word)} & _LABEL_WORDS for word in words)


def _count_filled_cells(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_named_header(rows: Rows, names: Sequence[str], is_required: bool = False) -> int | None:
    """Find the header by the names of its columns.

    Args:
        rows: The cells of each row.
        names: Column names, compared after `normalize_column_name`.
        is_required: Whether the names are known to be in the header. Otherwise a cell below a full row is data, unless
            an empty row separates them.

    Returns:
        The index of the first row that has all of `names`, or None.
    """
    expected_names = set(map(normalize_column_name, names))
    filled_counts = [_count_filled_cells(cells) for cells in rows[:_MAX_HEADER_INDEX]]
    is_below_full_row = False
    for index, filled_count in enumerate(filled_counts):
        if (is_required or not is_below_full_row) and expected_names <= set(map(normalize_column_name, rows[index])):
            return index
        if filled_count == 0:
            is_below_full_row = False
        elif filled_count == max(filled_counts) > 1:
            is_below_full_row = True
    return None


def _classify_cell(cell: str) -> str:
    return next((kind for kind, pattern in _CELL_KINDS.items() if pattern.search(cell.strip())), _OTHER)


def _is_header_for_values(label: str, values: Sequence[str]) -> bool:
    """Return whether the first cell of a column differs from the others in the way that a column name does."""
    label_kind = _classify_cell(label)
    value_kinds = list(map(_classify_cell, values))
    if label_kind == _OTHER:
        contrast_count = 0 if re.search(r"\d", label) else value_kinds.count(_NUMBER)
    else:
        contrast_count = len(values) - value_kinds.count(label_kind)
    return contrast_count >= _MIN_CONTRAST_SHARE * len(values)


def _is_header(cells: Sequence[str], data_rows: Rows) -> bool:
    labels = {index: cell for index, cell in enumerate(cells) if cell.strip()}
    kinds = set(map(_classify_cell, labels.values()))
    if _NUMBER in kinds:
        return False
    columns = {index: [row[index] for row in data_rows if row[index:] and row[index].strip()] for index in labels}
    columns = {index: values for index, values in columns.items() if values}
    if kinds == {_OTHER}:
        return any(_classify_cell(value) != _OTHER for values in columns.values() for value in values)
    if not columns or any(len(label.split()) > _MAX_LABEL_WORDS for label in labels.values()):
        return False
    if any(_is_header_for_values(labels[index], values) for index, values in columns.items()):
        return True
    if all(is_column_label(label) for label in labels.values() if _classify_cell(label) != _OTHER):
        return True
    # Several short cells above running text.
    word_counts = [[len(value.split()) for value in values] for values in columns.values()]
    has_running_text = any(median(counts) > _MAX_LABEL_WORDS for counts in word_counts)
    return has_running_text and len(labels) > 1 and any(map(is_column_label, labels.values()))


def find_first_full_row(rows: Rows) -> int | None:
    """Return the index of the first row that is neither empty nor a title, or None if there is no such row.

    Args:
        rows: The cells of the table's first rows.

    Returns:
        An index below `_MAX_HEADER_INDEX`, or None.
    """
    filled_counts = [_count_filled_cells(cells) for cells in rows[:_MAX_HEADER_INDEX]]
    min_count = 2 if sum(count > 1 for count in filled_counts) > 1 else 1
    return next((index for index, count in enumerate(filled_counts) if count >= min_count), None)


def infer_header(rows: Rows) -> int | None:
    """Find a header whose names are unknown, by how it differs from the rows below it.

    Args:
        rows: The cells of each row.

    Returns:
        The index of the header, or None if the first full row looks like data.
    """
    index = find_first_full_row(rows)
    if index is None or not _is_header(rows[index], rows[index + 1 : index + _SAMPLE_ROW_COUNT]):
        return None
    return index
