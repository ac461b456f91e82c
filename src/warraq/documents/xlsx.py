"""Excel workbooks. Only the converted cells change, so formulas, styles and all other parts stay.

A result is written as an inline string. That leaves the shared strings to the cells that are not converted, and a
cell of that type is never a formula, whatever its first character.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import count

from lxml import etree

from ..modeling.text_windows import SPAN_SEPARATOR
from .fields import format_names
from .spans import Document, Selection, SkippedText, combine_documents, split_by_span
from .table_layout import TableLayout, find_layout, find_selected_header
from .workbook import (
    MAX_COLUMN_COUNT,
    Cell,
    CellPosition,
    Workbook,
    Worksheet,
    get_text_nodes,
    iterate_cell_nodes,
    parse_range,
)
from .zip_package import Node, serialize_xml

MAX_CELL_CHARACTERS = 32_767
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_ANNOTATION_TYPES = ("comments", "threadedComment", "drawing")


def _create_element(neighbor: Node, tag: str, **attributes: str) -> Node:
    """Return a new element in the namespace of `neighbor`."""
    return neighbor.makeelement(etree.QName(etree.QName(neighbor).namespace, tag), attributes)


def _get_spans(string_node: Node) -> list[tuple[Node | None, str]]:
    """Return each run's element and text. A space without an element sets a superscript note apart from its word."""
    spans: list[tuple[Node | None, str]] = []
    for node in get_text_nodes(string_node):
        text = node.text or ""
        is_note = text.isalnum() and node.find("../{*}rPr/{*}vertAlign[@val='superscript']") is not None
        spans += [(None, " "), (node, text), (None, " ")] if is_note else [(node, text)]
    return spans


def _write_string(cell_node: Node, string_node: Node) -> None:
    """Make a cell hold `string_node`, an `is` element."""
    for node in get_text_nodes(string_node):
        node.set(_XML_SPACE, "preserve")
    for node in list(cell_node.iterchildren("{*}v", "{*}is")):
        cell_node.remove(node)
    cell_node.set("t", "inlineStr")
    cell_node.insert(0, string_node)


class _WorksheetRewriter:
    """Creates the document of one worksheet, which rebuilds to the changed parts by name."""

    def __init__(self, workbook: Workbook, worksheet: Worksheet, layout: TableLayout, new_column: str | None) -> None:
        self.worksheet = worksheet
        self.layout = layout
        self.new_column = new_column
        table_parts = workbook.find_related_parts(worksheet.part_name, "table")
        self.tables = {name: workbook.package.parse_part(name) for name in table_parts}
        self.selected_cells: list[tuple[int, Cell, Node]] = []  # row index, cell, string

    def _get_table_headers(self) -> dict[int, list[range]]:
        """Return the column indices of table headers by row number. If one changes, Excel calls the file corrupt."""
        headers: dict[int, list[range]] = {}
        for table in self.tables.values():
            if table.get("headerRowCount") != "0":
                first, last = parse_range(table)
                headers.setdefault(first.row_number, []).append(range(first.column_index, last.column_index + 1))
        return headers

    def create_document(self) -> Document:
        """Select the cells to convert."""
        table_headers = self._get_table_headers()
        texts = []
        skipped = []
        for row_index, cells in enumerate(self.worksheet.cells):
            header_ranges = table_headers.get(self.worksheet.row_numbers[row_index], [])
            for column_index, cell in cells.items():
                reason = self.layout.get_skip_reason(row_index, column_index, cell.value)
                if any(column_index in header_range for header_range in header_ranges):
                    reason = "the header row"
                if reason or cell.string_node is None:
                    skipped.append((reason or "formulas", cell.value))
                else:
                    self.selected_cells.append((row_index, cell, cell.string_node))
                    texts.append(SPAN_SEPARATOR.join(text for _, text in _get_spans(cell.string_node)))
        return Document(texts, self._rebuild, skipped)

    def _convert_string(self, row_index: int, string_node: Node, result: str) -> Node | None:
        """Return an inline copy of a string with `result` in its runs, or None if an unchanged cell can stay."""
        inline_node = _create_element(string_node, "is")
        inline_node.extend(map(deepcopy, string_node))
        spans = _get_spans(inline_node)
        old_texts = [text for _, text in spans]
        new_texts = split_by_span(old_texts, result)
        if new_texts == old_texts and not self.new_column:
            return None
        if (length := sum(map(len, new_texts))) > MAX_CELL_CHARACTERS:
            raise ValueError(
                f"row {self.worksheet.row_numbers[row_index]} of sheet {self.worksheet.name!r} would have a cell of "
                f"{length:,} characters, and Excel allows {MAX_CELL_CHARACTERS:,}; split the cell, or use CSV"
            )
        for (node, _), text in zip(spans, new_texts, strict=True):
            if node is not None:
                node.text = text
        return inline_node

    def _find_free_column(self) -> int:
        """Return the first column to the right of every value and merged range, from the header down."""
        header_number = self.worksheet.row_numbers[self.layout.header_index]
        column_index = max(map(len, self.worksheet.rows[self.layout.header_index :]))
        for node in self.worksheet.root.iterfind("{*}mergeCells/{*}mergeCell"):
            _, last = parse_range(node)
            if last.row_number >= header_number:
                column_index = max(column_index, last.column_index + 1)
        if column_index >= MAX_COLUMN_COUNT:
            raise ValueError(f"sheet {self.worksheet.name!r} has no free column for --add-column")
        return column_index

    def _add_cell(self, row_index: int, column_index: int, source_node: Node, string_node: Node) -> None:
        """Add a cell with the style of `source_node`. It replaces an empty cell that has only a style."""
        row_node = self.worksheet.row_nodes[row_index]
        reference = str(CellPosition(self.worksheet.row_numbers[row_index], column_index))
        cell_node = _create_element(row_node, "c", r=reference)
        if style := source_node.get("s"):
            cell_node.set("s", style)
        _write_string(cell_node, string_node)
        existing_nodes = dict(iterate_cell_nodes(row_node))
        if column_index in existing_nodes:
            row_node.replace(existing_nodes[column_index], cell_node)
        else:
            existing_nodes[max(index for index in existing_nodes if index < column_index)].addnext(cell_node)
        row_node.attrib.pop("spans", None)  # An optional hint, which would now be too narrow.

    def _add_header(self, name: str, column_index: int) -> None:
        """Add the new column's header, and include it in adjacent filters and tables, so that it sorts with them."""
        header_index = self.layout.header_index
        header_cells = self.worksheet.cells[header_index]
        source_node = header_cells[max(header_cells)].node
        string_node = _create_element(source_node, "is")
        string_node.append(_create_element(source_node, "t"))
        string_node[0].text = name
        self._add_cell(header_index, column_index, source_node, string_node)

        for root in [self.worksheet.root, *self.tables.values()]:
            for node in root.iter("{*}dimension", "{*}table", "{*}autoFilter"):
                first, last = parse_range(node)
                is_dimension = etree.QName(node).localname == "dimension"
                starts_at_header = first.row_number == self.worksheet.row_numbers[header_index]
                if last.column_index != column_index - 1 or not (is_dimension or starts_at_header):
                    continue
                node.set("ref", f"{first}:{last._replace(column_index=column_index)}")
                for columns_node in node.iterchildren("{*}tableColumns"):
                    used_ids = [column.get("id") for column in columns_node.iterchildren("{*}tableColumn")]
                    column_id = next(str(number) for number in count(len(used_ids) + 1) if str(number) not in used_ids)
                    columns_node.append(_create_element(columns_node, "tableColumn", id=column_id, name=name))
                    columns_node.set("count", str(len(used_ids) + 1))

    def _rebuild(self, results: list[str]) -> dict[str, Node]:
        changed_parts = {}
        new_column_index = 0
        if self.new_column:
            new_column_index = self._find_free_column()
            self._add_header(self.new_column, new_column_index)
            changed_parts = {self.worksheet.part_name: self.worksheet.root, **self.tables}
        for (row_index, cell, string_node), result in zip(self.selected_cells, results, strict=True):
            inline_node = self._convert_string(row_index, string_node, result)
            if inline_node is None:
                continue
            if self.new_column:
                self._add_cell(row_index, new_column_index, cell.node, inline_node)
            else:
                _write_string(cell.node, inline_node)
            changed_parts[self.worksheet.part_name] = self.worksheet.root
        return changed_parts


def _select_worksheets(worksheets: list[Worksheet], selection: Selection) -> list[Worksheet]:
    if selection.sheets:
        by_name = {worksheet.name.casefold(): worksheet for worksheet in worksheets}
        for name in selection.sheets:
            if name.casefold() not in by_name:
                sheet_names = format_names(worksheet.name for worksheet in worksheets)
                raise ValueError(f"has no sheet {name!r} with cells; its sheets are {sheet_names}")
        return [by_name[name.casefold()] for name in selection.sheets]
    if selection.fields and all(field.isdecimal() for field in selection.fields):
        # A column number means something else on each sheet.
        return worksheets[:1]
    matching = [worksheet for worksheet in worksheets if find_selected_header(worksheet.rows, selection) is not None]
    return matching or worksheets


def _extract_annotations(workbook: Workbook, worksheet: Worksheet) -> Iterator[SkippedText]:
    for part_name in workbook.find_related_parts(worksheet.part_name, *_ANNOTATION_TYPES):
        yield "comments and text boxes", " ".join(workbook.package.parse_part(part_name).itertext())


def _rebuild_workbook(workbook: Workbook, has_formulas: bool, sheet_parts: list[dict[str, Node]]) -> bytes:
    changed_parts = {name: root for parts in sheet_parts for name, root in parts.items()}
    calculation = workbook.root.find("{*}calcPr")
    if changed_parts and has_formulas and calculation is not None and calculation.get("fullCalcOnLoad") != "1":
        # The cached result of a formula may depend on a converted cell.
        calculation.set("fullCalcOnLoad", "1")
        changed_parts[workbook.part_name] = workbook.root
    return workbook.package.serialize({name: serialize_xml(root) for name, root in changed_parts.items()})


def read_xlsx(content: bytes, selection: Selection) -> Iterator[Document]:
    """Read an Excel workbook.

    Args:
        content: The bytes of the file.
        selection: The sheets and columns to convert, and the name of a column to add. Without sheet names, the sheets
            that have the named columns are converted, or the first sheet for column numbers.

    Yields:
        One document, with a text for each selected cell.
    """
    workbook = Workbook(content)
    worksheets = list(workbook.read_worksheets())
    selected_parts = {worksheet.part_name for worksheet in _select_worksheets(worksheets, selection)}
    documents = []
    skipped: list[SkippedText] = []
    for worksheet in worksheets:
        skipped += _extract_annotations(workbook, worksheet)
        if worksheet.part_name in selected_parts:
            layout = find_layout(worksheet.rows, selection)
            documents.append(_WorksheetRewriter(workbook, worksheet, layout, selection.new_column).create_document())
        else:
            reason = f"sheet {worksheet.name!r} (not selected)"
            skipped += [(reason, cell.value) for cells in worksheet.cells for cell in cells.values()]
    has_formulas = any(worksheet.root.find(".//{*}f") is not None for worksheet in worksheets)
    document = combine_documents(documents, partial(_rebuild_workbook, workbook, has_formulas))
    yield document._replace(skipped=[*document.skipped, *skipped])
