"""TEI, and XML of unknown schemas: the running text, and the notes and variants that are read apart from it."""

import re

from .elements import Element
from .scripts import is_hebrew_or_aramaic
from .span_roles import nest_role
from .spans import LINE_BREAK, SPACE, Document, Role, SpanSequence, TextSpan
from .tree_document import build_tree_document
from .tree_visitor import CODE, TreeVisitor

_INLINE_ELEMENTS = frozenset(
    """abbr add addSpan am anchor c corr damage date del delSpan emph ex expan foreign g geogName handShift
    hi lem m metamark mod name num orgName orig pc persName placeName ptr rdg redo ref reg restore
    retrace roleName rs secl seg sic span supplied surplus term title unclear undo""".split()
)
_MILESTONES = frozenset(["cb", "gb", "lb", "milestone", "pb"])
# These separate words even in mixed content, where an unknown element does not.
_BLOCK_ELEMENTS = _MILESTONES | frozenset(
    """ab address addrLine bibl br byline cell cit closer dateline div figure head item l label lg line list opener p
    para q quote row s said salute signed sp space speaker stage table trailer verse word zone""".split()
)
_ALTERNATIVE_GROUPS = frozenset(["app", "choice", "rdgGrp", "subst"])
_NOTES = frozenset(["desc", "figDesc", "fw", "note"])
_SKIP_REASONS = {"code": CODE, "egXML": CODE, "formula": CODE, "idno": "identifiers", "teiHeader": "the TEI header"}
_ROLES = {"add": Role.INSERTED, "del": Role.DELETED, "sup": Role.SUPERSCRIPT}
_RENDITION_ATTRIBUTES = ("rend", "rendition", "style")
_SUPERSCRIPT_RENDITION = re.compile(r"\bsup(?:er(?:script)?)?\b", re.IGNORECASE)
_LINE_END_HYPHENS = "-\N{HYPHEN}\N{HEBREW PUNCTUATION MAQAF}\N{NOT SIGN}"

_WORD_BOUNDARIES = {"gap": TextSpan(" … "), "w": SPACE}
_VARIANT_BOUNDARY = TextSpan("")


def _get_role(element: Element) -> Role:
    for attribute in _RENDITION_ATTRIBUTES:
        if element.name != "add" and _SUPERSCRIPT_RENDITION.search(element.attributes.get(attribute, "")):
            return Role.SUPERSCRIPT
    return _ROLES.get(element.name, Role.TEXT)


def _strip_line_end(sequence: SpanSequence) -> None:
    """Remove the indentation and the hyphen that precede a line break inside a word."""
    while sequence:
        span = sequence.pop()
        text = span.text.rstrip().rstrip(_LINE_END_HYPHENS)
        if text:
            end = span.end - (len(span.text) - len(text))
            is_literal = span.end - span.start == len(span.text)
            sequence.append(span._replace(text=text, end=end) if is_literal else span)
            return


class _TeiVisitor(TreeVisitor):
    def __init__(self, keep_hebrew: bool) -> None:
        super().__init__()
        self.keep_hebrew = keep_hebrew
        self.kept_elements: set[Element] = set()
        # True after a line break inside a word, where white space is only indentation.
        self.is_joining = False

    def add_span(self, span: TextSpan, sequence: SpanSequence, role: Role) -> None:
        if self.is_joining and span.is_writable:
            text = span.text.lstrip()
            if not text:
                return
            if span.end - span.start == len(span.text):
                span = span._replace(text=text, start=span.end - len(text))
            self.is_joining = False
        super().add_span(span, sequence, role)

    def is_kept_hebrew(self, element: Element) -> bool:
        language = element.attributes.get("xml:lang", "")
        return self.keep_hebrew and element.name == "foreign" and is_hebrew_or_aramaic(language)

    def visit_element(self, element: Element, sequence: SpanSequence, role: Role, is_in_text: bool) -> None:
        name = element.name
        is_in_word = name == "lb" and element.parent is not None and element.parent.name == "w"
        if self.is_kept_hebrew(element) and element not in self.kept_elements:
            self.kept_elements.update(element.iter_elements())
            self.skip_element(element, "<foreign> elements declared as Hebrew or Aramaic")
            # An Arabic prefix before the element is a word of its own.
            self.add_span(SPACE, sequence, role)
            self.visit_children(element, sequence, role)
        elif reason := _SKIP_REASONS.get(name):
            element.is_block = name == "teiHeader"
            self.skip_element(element, reason)
            self.add_span(SPACE, sequence, role)
        elif name in _NOTES:
            was_joining = self.is_joining
            self.is_joining = False
            self.visit_children(element, self.start_sequence(element), Role.TEXT)
            self.is_joining = was_joining
        elif name in _ALTERNATIVE_GROUPS and element.get_children():
            self.visit_alternatives(element, sequence, role)
        elif name in _MILESTONES and (is_in_word or element.attributes.get("break") == "no"):
            _strip_line_end(sequence)
            self.is_joining = True
            self.visit_children(element, sequence, role)
        else:
            element.is_block = name in _BLOCK_ELEMENTS or not (name in _INLINE_ELEMENTS or is_in_text or name == "w")
            boundary = _WORD_BOUNDARIES.get(name, LINE_BREAK if element.is_block else None)
            if boundary:
                self.add_span(boundary, sequence, role)
            self.visit_children(element, sequence, role, _get_role(element))
            if boundary and element.children:
                self.add_span(boundary, sequence, role)

    def visit_alternatives(self, group: Element, sequence: SpanSequence, role: Role) -> None:
        """The lemma or the addition, or else the first reading, continues the running text."""
        main_reading = (group.get_children("add", "lem") or group.get_children())[0]
        was_joining = self.is_joining
        is_joining_after_group = was_joining
        for child in group.children:
            if isinstance(child, TextSpan):
                if child.text.strip():
                    self.add_span(child, sequence, role)
                continue
            self.is_joining = was_joining
            child_role = nest_role(role, Role.INSERTED if child is main_reading else Role.VARIANT)
            self.visit_element(child, sequence, child_role, is_in_text=True)
            sequence.append(_VARIANT_BOUNDARY)
            if child is main_reading:
                is_joining_after_group = self.is_joining
        self.is_joining = is_joining_after_group


def build_tei_document(source: str, root: Element, keep_hebrew: bool) -> Document:
    """Find the text of a TEI document, or of XML with an unknown schema.

    Args:
        source: The text that the tree was parsed from.
        root: The root element.
        keep_hebrew: Whether to leave unconverted what the markup identifies as Hebrew or Aramaic.

    Returns:
        A document that rebuilds `source`.
    """
    visitor = _TeiVisitor(keep_hebrew)
    visitor.visit_children(root, visitor.start_sequence(root), Role.TEXT)
    return build_tree_document(
        source,
        root,
        visitor.sequences,
        visitor.skipped_spans,
        keep_hebrew=keep_hebrew,
        kept_elements=visitor.kept_elements,
    )
