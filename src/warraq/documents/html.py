"""HTML. Only text and language attributes are replaced, so all other markup comes back character for character."""

import re
from collections.abc import Iterable, Iterator

from .elements import Element
from .html_tree import BLOCK_ELEMENTS, CODE_ELEMENTS, INLINE_ELEMENTS, parse_html_tree
from .spans import LINE_BREAK, SPACE, Document, Role, Selection, SpanSequence, TextSpan
from .tree_document import build_tree_document
from .tree_visitor import CODE, SkippedSpan, TreeVisitor

_ROLES = {"del": Role.DELETED, "ins": Role.INSERTED, "sub": Role.SUPERSCRIPT, "sup": Role.SUPERSCRIPT}
_SUPERSCRIPT_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_RUBY_ANNOTATIONS = frozenset(["rp", "rt"])
# Sites set translate="no" on these to turn off the browser's offer to translate the page.
_PAGE_ELEMENTS = frozenset(["body", "html"])

_XML_ENCODING = re.compile(r"""\A(\ufeff?<\?xml[^>]*?encoding\s*=\s*["'])(?!utf-8["'])[\w.:-]+""", re.IGNORECASE)
_META_CHARSET = re.compile(r"""(<meta\b[^<>]{0,200}?charset\s*=\s*["']?)(?!utf-?8\b)[\w.:-]+""", re.IGNORECASE)


def _get_role(element: Element) -> Role:
    is_superscript = _SUPERSCRIPT_STYLE.search(element.attributes.get("style", "")) is not None
    return _ROLES.get(element.name, Role.SUPERSCRIPT if is_superscript else Role.TEXT)


class _HtmlVisitor(TreeVisitor):
    def __init__(self) -> None:
        super().__init__()
        self.is_translatable = True

    def add_span(self, span: TextSpan, sequence: SpanSequence, role: Role) -> None:
        if self.is_translatable or not span.is_writable:
            super().add_span(span, sequence, role)
        else:
            self.skipped_spans.append(('elements with translate="no"', span))

    def visit_element(self, element: Element, sequence: SpanSequence, role: Role, is_in_text: bool) -> None:
        name = element.name
        if name in CODE_ELEMENTS or name == "title":
            element.is_block = name == "title"
            self.skip_element(element, "the page title" if name == "title" else CODE)
            # One space each for the start tag, the content and the end tag.
            for _ in range(3):
                self.add_span(SPACE, sequence, role)
            return
        # Sefaria writes a note inside the text, as <i class="footnote">.
        if name in _RUBY_ANNOTATIONS or (name == "i" and element.attributes.get("class") == "footnote"):
            self.visit_children(element, self.start_sequence(element), Role.TEXT)
            return

        element.is_block = name in BLOCK_ELEMENTS or not (name in INLINE_ELEMENTS or is_in_text)
        if element.is_block:
            self.add_span(LINE_BREAK, sequence, role)

        was_translatable = self.is_translatable
        translate = element.attributes.get("translate", "").lower()
        if translate in ("yes", "no") and name not in _PAGE_ELEMENTS:
            self.is_translatable = translate == "yes"
            self.add_span(SPACE, sequence, role)
        self.visit_children(element, sequence, role, _get_role(element))
        self.is_translatable = was_translatable

        # A start tag that implies this element's end adds the line break itself.
        if element.is_block and element.has_end_tag:
            self.add_span(LINE_BREAK, sequence, role)


def declare_utf8(source: str, is_html: bool) -> str:
    """Make the encoding declarations of a document match the output, which is UTF-8.

    Args:
        source: A decoded HTML or XML document.
        is_html: Whether to update `<meta>` tags as well as the XML declaration.

    Returns:
        The document with updated declarations.
    """
    source = _XML_ENCODING.sub(r"\1UTF-8", source)
    return _META_CHARSET.sub(r"\1utf-8", source) if is_html else source


def build_html_document(
    source: str, root: Element, keep_hebrew: bool, skipped_spans: Iterable[SkippedSpan] = ()
) -> Document:
    """Find the text of a tree of HTML elements.

    Args:
        source: The text that the tree was parsed from.
        root: The tree's root.
        keep_hebrew: Whether to leave unconverted the passages that are declared and read as Hebrew.
        skipped_spans: Text outside the tree that is left unconverted, with the reason.

    Returns:
        A document that rebuilds `source`.
    """
    visitor = _HtmlVisitor()
    visitor.skipped_spans += skipped_spans
    visitor.visit_children(root, visitor.start_sequence(root), Role.TEXT)
    return build_tree_document(source, root, visitor.sequences, visitor.skipped_spans, keep_hebrew=keep_hebrew)


def parse_html(source: str, keep_hebrew: bool = False) -> Document:
    """Find the text of an HTML document or fragment.

    Args:
        source: The decoded HTML.
        keep_hebrew: Whether to leave unconverted the passages that are declared and read as Hebrew.

    Returns:
        A document that rebuilds `source`.
    """
    return build_html_document(source, parse_html_tree(source), keep_hebrew)


def read_html(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read an HTML file.

    Args:
        chunks: The decoded content.
        selection: Only `keep_hebrew` applies.

    Yields:
        One document for the whole file.
    """
    yield parse_html(declare_utf8("".join(chunks), is_html=True), selection.keep_hebrew)
