"""Read the cells of an Excel workbook (SpreadsheetML)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple

from .zip_package import Node, ZipPackage

MAX_COLUMN_COUNT = 16_384
# Empty cells to the left of a value count, since rows are held as lists.
MAX_CELL_COUNT = 10_000_000
# A shared string counts once for each cell that holds it.
MAX_CHARACTER_COUNT = 100_000_000

_CELL_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
# How a character that XML cannot hold, or would normalize, is written.
_CONTROL_ESCAPE = re.compile(r"_x(00[0-7][0-9A-Fa-f])_")


class CellPosition(NamedTuple):
    """A cell's row number, from 1, and its column index, from 0."""

    row_number: int
    column_index: int

    @classmethod
    def parse(cls, reference: str) -> "CellPosition":
        """Parse a reference such as "B7", or raise `ValueError`.

        Args:
            reference: A column's letters and a row's number, in either case.

        Returns:
            The cell's position.
        """
        match = _CELL_REFERENCE.fullmatch(reference.upper())
        if not match:
            raise ValueError(f"has the invalid cell reference {reference[:20]!r}")
        column_number = 0
        for letter in match.group(1):
            column_number = column_number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
        return cls(int(match.group(2)), column_number - 1)

    def __str__(self) -> str:
        letters = ""
        column_number = self.column_index + 1
        while column_number:
            column_number, letter_index = divmod(column_number - 1, len(ascii_uppercase))
            letters = ascii_uppercase[letter_index] + letters
        return f"{letters}{self.row_number}"


def parse_range(node: Node) -> tuple[CellPosition, CellPosition]:
    """Return the first and the last cell of the range, such as "A1:C9", in the `ref` attribute of `node`.

    Args:
        node: An element with a `ref` attribute.

    Returns:
        The two corners, which are equal for a single cell.
    """
    first, _, last = node.get("ref", "").partition(":")
    return CellPosition.parse(first), CellPosition.parse(last or first)


def iterate_cell_nodes(row_node: Node) -> Iterator[tuple[int, Node]]:
    """Yield the column index and the element of each cell in a row. A cell's reference is optional.

    Args:
        row_node: A `row` element.

    Yields:
        (column index, element) pairs, with columns counted from 0.
    """
    column_index = -1
    for node in row_node.iterchildren("{*}c"):
        reference = node.get("r")
        column_index = CellPosition.parse(reference).column_index if reference else column_index + 1
        yield column_index, node


def get_text_nodes(string_node: Node) -> list[Node]:
    """Return the `t` elements of a plain or rich string, without its phonetic guides.

    Args:
        string_node: A shared or inline string element.

    Returns:
        The elements that hold the string's text.
    """
    return [*string_node.iterfind("{*}t"), *string_node.iterfind("{*}r/{*}t")]


class Cell(NamedTuple):
    """A cell that has a value or a formula.

    Attributes:
        node: Its `c` element.
        value: Its text, its number as stored, or the cached result of its formula.
        string_node: The shared or inline string that it holds, unless it has a formula or another type.
    """

    node: Node
    value: str
    string_node: Node | None


@dataclass
class Worksheet:
    """One sheet. Its lists are parallel, with an item for each row element.

    Attributes:
        name: The name on its tab.
        part_name: Its part in the package.
        root: The root element of that part.
        row_nodes: The `row` elements.
        row_numbers: Their numbers, from 1.
        cells: The non-empty cells of each row, by column index.
        rows: The values of each row, up to its last non-empty cell.
    """

    name: str
    part_name: str
    root: Node
    row_nodes: list[Node] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    cells: list[dict[int, Cell]] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


class Workbook:
    """An .xlsx or .xlsm file.

    Args:
        content: The bytes of the file.

    Attributes:
        package: Its parts.
        part_name: The name of its main part.
        root: The root element of that part.

    Raises:
        ValueError: The file is damaged, encrypted, too large or not a workbook.
    """

    def __init__(self, content: bytes) -> None:
        self.package = ZipPackage(content, ".xlsx")
        main_parts = self.find_related_parts("", "officeDocument")
        if not main_parts:
            raise ValueError("is not an .xlsx file: it has no main part")
        self.part_name = main_parts[0]
        self.root = self.package.parse_part(self.part_name)
        if self.root.find("{*}sheets") is None:
            raise ValueError("is not an .xlsx file: it has no sheets")
        self._shared_strings = [
            node
            for part_name in self.find_related_parts(self.part_name, "sharedStrings")
            for node in self.package.parse_part(part_name).iterchildren("{*}si")
        ]
        self._string_values: dict[Node, str] = {}
        self._cell_count = 0
        self._character_count = 0

    def find_related_parts(self, part_name: str, *types: str) -> list[str]:
        """Return the names of the parts that `part_name` links to with a relationship of one of `types`.

        Args:
            part_name: The name of a part in the package.
            *types: The relationship types.

        Returns:
            The names of the linked parts.
        """
        relationships = self.package.read_relationships(part_name)
        return [link.target for link in relationships if link.type in types and link.target in self.package]

    def _read_string(self, string_node: Node) -> str:
        # Many cells can share one long string, which is then held once.
        if string_node not in self._string_values:
            text = "".join(node.text or "" for node in get_text_nodes(string_node))
            self._string_values[string_node] = _CONTROL_ESCAPE.sub(lambda match: chr(int(match.group(1), 16)), text)
        return self._string_values[string_node]

    def _read_cell(self, node: Node) -> Cell | None:
        value = node.findtext("{*}v") or ""
        if node.find("{*}f") is not None:
            return Cell(node, value, None)
        string_node = node.find("{*}is")
        if node.get("t") == "s" and value:
            if not (value.strip().isdecimal() and int(value) < len(self._shared_strings)):
                raise ValueError(f"cell {node.get('r')} refers to the missing shared string {value[:20]!r}")
            string_node = self._shared_strings[int(value)]
        if string_node is not None:
            value = self._read_string(string_node)
            self._character_count += len(value) + len(string_node)
            if self._character_count > MAX_CHARACTER_COUNT:
                raise ValueError(f"has more than {MAX_CHARACTER_COUNT:,} characters of text; split it")
        elif node.get("t") == "str":
            # Some programs write constant text as if it were the result of a formula.
            namespace = node.tag.removesuffix("c")
            string_node = node.makeelement(f"{namespace}is")
            string_node.append(node.makeelement(f"{namespace}t"))
            string_node[0].text = value
        return Cell(node, value, string_node) if value else None

    def _read_worksheet(self, name: str, part_name: str) -> Worksheet:
        worksheet = Worksheet(name, part_name, self.package.parse_part(part_name))
        row_number = 0
        for row_node in worksheet.root.iterfind("{*}sheetData/{*}row"):
            row_number = CellPosition.parse(f"A{row_node.get('r', row_number + 1)}").row_number
            cells = {index: cell for index, node in iterate_cell_nodes(row_node) if (cell := self._read_cell(node))}
            column_count = max(cells, default=-1) + 1
            self._cell_count += column_count
            if self._cell_count > MAX_CELL_COUNT:
                raise ValueError(f"has more than {MAX_CELL_COUNT:,} cells; split it, or save it as CSV")
            values = [""] * column_count
            for column_index, cell in cells.items():
                values[column_index] = cell.value
            worksheet.row_nodes.append(row_node)
            worksheet.row_numbers.append(row_number)
            worksheet.cells.append(cells)
            worksheet.rows.append(values)
        return worksheet

    def read_worksheets(self) -> Iterator[Worksheet]:
        """Yield the worksheets that have cells, in the order of their tabs, with hidden ones last."""
        relationships = {link.id: link for link in self.package.read_relationships(self.part_name)}
        sheet_nodes = self.root.iterfind("{*}sheets/{*}sheet")
        for node in sorted(sheet_nodes, key=lambda node: node.get("state", "visible") != "visible"):
            # The attribute's namespace differs between Strict and Transitional files.
            link_id = next((value for key, value in node.attrib.items() if key.endswith("}id")), "")
            if link_id not in relationships:
                raise ValueError(f"is damaged: the sheet {node.get('name')!r} has no part")
            worksheet = self._read_worksheet(node.get("name", ""), relationships[link_id].target)
            if any(worksheet.cells):
                yield worksheet
