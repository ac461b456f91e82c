"""Classify the lines of a Markdown file. Syntax alone is not enough, since transcriptions indent text freely."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .scripts import count_letters

# Keys are ASCII, unlike a line of prose that contains a colon and stands between two rules.
FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*(?:\r\n?|\n)[a-zA-Z_][\w -]*:.*?[\r\n](?:---|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.ASCII | re.DOTALL
)

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_ADDRESS = re.compile(r"\A<?(?:\.{0,2}/(?!/[^a-zA-Z0-9])|#|[a-zA-Z]+:)|[a-zA-Z0-9][/#]|\.[a-zA-Z]")
_ASSIGNMENT_OR_CALL = re.compile(r"[a-zA-Z_](?: ?=|\()")


class BlockKind(Enum):
    """How a run of lines is read."""

    PROSE = auto()
    TABLE = auto()
    CODE = auto()
    METADATA = auto()  # front matter and link definitions


class Block(NamedTuple):
    """A run of lines of one kind, as offsets into the source."""

    kind: BlockKind
    start: int
    end: int
    line_count: int


def is_address(target: str) -> bool:
    """Return whether `target` is a URL, path or anchor. An editor's `[restored](comment)` also has a link's syntax.

    Args:
        target: The text in a link's parentheses.

    Returns:
        True if it is a link target and not prose.
    """
    return _ADDRESS.search(target) is not None


def _is_code(token: Token, lines: list[str]) -> bool:
    """A closed fence is always code. An indented block or an unclosed fence is code only if it looks like code."""
    if token.type == "fence" and len(lines) > 1 and lines[-1].rstrip().endswith(token.markup):
        return True
    content = "".join(lines)
    counts = count_letters(content)
    return counts.other >= counts.hebrew + counts.arabic or _ASSIGNMENT_OR_CALL.search(content) is not None


def _group_lines(lines: list[str], kinds: list[BlockKind]) -> Iterator[Block]:
    offset = 0
    for kind, indices in groupby(range(len(lines)), kinds.__getitem__):
        lengths = [len(lines[index]) for index in indices]
        yield Block(kind, offset, offset + sum(lengths), len(lengths))
        offset += sum(lengths)


def find_blocks(source: str) -> tuple[list[Block], set[str]]:
    """Divide a Markdown file into runs of lines.

    Args:
        source: The decoded file.

    Returns:
        Blocks that cover `source`, and the labels of its link definitions, normalized as markdown-it does.
    """
    lines = _LINE.findall(source)
    kinds = [BlockKind.PROSE] * len(lines)

    def set_kind(kind: BlockKind, first_line: int, end_line: int) -> None:
        for index in range(first_line, min(end_line, len(lines))):
            kinds[index] = kind

    environment: dict[str, Any] = {}
    for token in MarkdownIt().enable("table").disable("inline").parse(source.removeprefix("\ufeff"), environment):
        if token.map and token.type == "table_open":
            set_kind(BlockKind.TABLE, *token.map)
        elif token.map and token.type in ("fence", "code_block") and _is_code(token, lines[slice(*token.map)]):
            set_kind(BlockKind.CODE, *token.map)

    definitions = list(environment.get("references", {}).items())
    definitions += [(definition["label"], definition) for definition in environment.get("duplicate_refs", [])]
    labels = set()
    for label, definition in definitions:
        is_footnote = label.startswith("^")
        if not is_footnote and is_address(unquote(definition["href"])):
            set_kind(BlockKind.METADATA, *definition["map"])
            labels.add(label)

    if front_matter := FRONT_MATTER.match(source):
        set_kind(BlockKind.METADATA, 0, len(_LINE.findall(front_matter.group())))
    return list(_group_lines(lines, kinds)), labels
