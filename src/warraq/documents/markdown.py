"""Markdown. Prose is read through emphasis, links and inline HTML, and code and metadata are left as they are."""

import re
from collections.abc import Iterator
from functools import partial
from html import unescape

from markdown_it.common.utils import normalizeReference

from .elements import Element
from .html import build_html_document
from .html_tree import HtmlTreeBuilder
from .markdown_blocks import FRONT_MATTER, Block, BlockKind, find_blocks, is_address
from .scripts import has_hebrew_letter
from .spans import LINE_BREAK, SPACE, Document, Selection, TextSpan
from .tree_visitor import CODE, SkippedSpan

# The bounds on repetition keep the scan linear when a construct is never closed.
_INLINE_SYNTAX = re.compile(
    r"""(?P<escape>\\[!-/:-@\[-`{-~])
    | (?P<reference>&(?:\#[xX]?[0-9a-fA-F]{1,7}|[a-zA-Z0-9]{1,32});)
    | (?P<code>(?<!`)(?P<ticks>`++)(?P<content>[^\r\n]{1,2000}?)(?<!`)(?P=ticks)(?!`))
    | (?P<target>(?<=\])\((?P<destination>(?:[^()]|\([^()]{0,200}+\)){1,2000}+)\))
    | (?P<footnote>\[\^[^\s\[\]]{1,100}+\])
    | (?P<label>\[[^\[\]]{1,999}+\](?!\(|\[[^\]]))
    | (?P<separator>\b(?i:https?|mailto):[^\s<>|]++|\{\#[^\s{}]{1,200}+\})
    | (?P<pipe>\|)
    | (?P<emphasis>[*_]++|~~)
    | (?P<comment><!--(?:(?!<!--).)*?-->)
    | (?P<tag><(?P<slash>/?)(?P<name>[a-zA-Z][a-zA-Z0-9-]*+)
        (?:\s++[a-zA-Z_:][a-zA-Z0-9_.:-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?+){0,50}+\s*+/?>)""",
    re.DOTALL | re.VERBOSE,
)
# A letter or a lacuna, then any brackets, emphasis or end tags. A backtick after that is a letter's dot.
_WORD_PART_AT_END = re.compile(r"(?:[\u0300-\u036f\u0590-\u05ff\]⟧〛…]|\.\.)(?:[\[\](){}⟦〚<>*_~/\\]|</?[a-z]+>)*+\Z")
_WORD_CONTINUATION = re.compile("[*_~\\[<'`\u0300-\u036f\u0590-\u065f]")
_MAX_LOOKBEHIND = 40
_SPECIAL_CHARACTER = re.compile(r"[<&*_`|\\]")
_LANGUAGE_FIELD = re.compile(r"""^(lang|dir): *["']?([a-zA-Z-]+)["']? *\r?$""", re.MULTILINE)


def _escape_new_syntax(source_text: str, text: str) -> str:
    """Escape what a conversion added. A character reference, unlike a backslash, also works in an HTML block."""
    return _SPECIAL_CHARACTER.sub(lambda match: match[0] if match[0] in source_text else f"&#{ord(match[0])};", text)


def _is_code_span(match: re.Match[str]) -> bool:
    """Distinguish a code span from two backticks that stand for the dots of Judeo-Arabic letters."""
    source = match.string
    content = match["content"]
    if content[0].isascii() and content[0].isalnum() and not has_hebrew_letter(content):
        return True
    follows_letter = _WORD_PART_AT_END.search(source, max(match.start() - _MAX_LOOKBEHIND, 0), match.start())
    precedes_letter = has_hebrew_letter(source[match.end() : match.end() + 1])
    return not (follows_letter or precedes_letter or content.startswith("]"))


class _MarkdownTreeBuilder(HtmlTreeBuilder):
    """Builds the tree of a Markdown file's HTML tags, in which Markdown's own syntax is omitted from the text."""

    def __init__(self, source: str, link_labels: set[str]) -> None:
        super().__init__(source)
        self.link_labels = link_labels
        self.offset = 0
        self.skipped_spans: list[SkippedSpan] = []

    def add_literal_text(self, start: int, end: int) -> None:
        parent = self.current_element
        for line in self.source[start:end].splitlines(keepends=True):
            parent.children.append(TextSpan(line, parent, start, start + len(line), partial(_escape_new_syntax, line)))
            start += len(line)

    def add_block(self, block: Block) -> None:
        # The content of a script or style element can extend past the block of its start tag.
        if self.offset >= block.end:
            return
        block = block._replace(start=max(block.start, self.offset))
        if block.kind in (BlockKind.PROSE, BlockKind.TABLE):
            self.add_prose(block)
            return
        if block.kind is BlockKind.CODE:
            self.add_code(block.start, block.end)
        self.current_element.children += [LINE_BREAK] * block.line_count

    def add_code(self, start: int, end: int) -> None:
        self.skipped_spans.append((CODE, TextSpan(self.source[start:end], self.current_element, start, end)))

    def add_prose(self, block: Block) -> None:
        text_start = block.start
        offset = block.start
        while match := _INLINE_SYNTAX.search(self.source, offset, block.end):
            if self.is_syntax(match, block):
                self.add_literal_text(text_start, match.start())
                self.offset = self.add_syntax(match)
                offset = self.offset
                text_start = self.offset
            else:
                offset = match.start() + 1
        self.add_literal_text(text_start, block.end)

    def is_syntax(self, match: re.Match[str], block: Block) -> bool:
        match match.lastgroup:
            case "code":
                return _is_code_span(match)
            case "target":
                return is_address(next(iter(match["destination"].split()), ""))
            case "label":
                return bool(self.link_labels) and normalizeReference(match[0][1:-1]) in self.link_labels
            case "pipe":
                return block.kind is BlockKind.TABLE
        return True

    def add_syntax(self, match: re.Match[str]) -> int:
        """Add one construct, and return the offset at which prose continues."""
        parent = self.current_element
        match match.lastgroup:
            case "tag":
                return self.add_tag(match)
            case "code":
                self.add_code(*match.span())
                parent.children.append(SPACE)
            case "escape" | "reference":
                text = match[0][1] if match["escape"] else unescape(match[0])
                parent.children.append(TextSpan(text, parent, *match.span(), partial(_escape_new_syntax, "")))
            case "target" | "footnote":
                if not _WORD_CONTINUATION.match(self.source, match.end()):
                    parent.children.append(SPACE)
            case "label" | "pipe" | "separator":
                parent.children.append(SPACE)
        return match.end()


def _read_language_fields(source: str, root: Element) -> None:
    """Treat `lang` and `dir` in the front matter as attributes of the whole document."""
    if front_matter := FRONT_MATTER.match(source):
        fields = list(_LANGUAGE_FIELD.finditer(source, *front_matter.span()))
        root.attributes = {field[1]: field[2] for field in fields}
        root.value_ranges = {field[1]: field.span(2) for field in fields}


def read_markdown(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read a Markdown file.

    Args:
        chunks: The decoded content.
        selection: Only `keep_hebrew` applies.

    Yields:
        One document for the whole file.
    """
    source = "".join(chunks)
    blocks, link_labels = find_blocks(source)
    builder = _MarkdownTreeBuilder(source, link_labels)
    for block in blocks:
        builder.add_block(block)
    _read_language_fields(source, builder.root)
    yield build_html_document(source, builder.root, selection.keep_hebrew, builder.skipped_spans)
