"""The traversal that collects the text of an element tree. HTML and TEI supply the rules for their elements."""

from abc import ABC, abstractmethod

from .elements import Element
from .span_roles import nest_role
from .spans import Role, SpanSequence, TextSpan

CODE = "code"

# A reason for leaving text unconverted, and the span that it applies to.
SkippedSpan = tuple[str, TextSpan]


def has_mixed_content(element: Element) -> bool:
    """Return whether `element` directly contains text other than white space.

    Args:
        element: A parsed element.

    Returns:
        True if it has such text, not counting that of its descendants.
    """
    return any(span.text.strip() for span in element.get_spans())


class TreeVisitor(ABC):
    """Collects span sequences from a tree.

    Attributes:
        sequences: The running text, then each passage that is read apart from it, such as a note.
        skipped_spans: The text that is left unconverted, with the reason.
    """

    def __init__(self) -> None:
        self.sequences: list[SpanSequence] = []
        self.skipped_spans: list[SkippedSpan] = []

    @abstractmethod
    def visit_element(self, element: Element, sequence: SpanSequence, role: Role, is_in_text: bool) -> None:
        """Add the text of an element.

        Args:
            element: The element to visit.
            sequence: The sequence that the element is in.
            role: The role of the enclosing text.
            is_in_text: Whether the element has text as a sibling, which makes an unknown element inline.
        """

    def add_span(self, span: TextSpan, sequence: SpanSequence, role: Role) -> None:
        """Append `span` to `sequence`, with this `role`.

        Args:
            span: The span to append.
            sequence: The spans of one running text.
            role: Its role in the text.
        """
        sequence.append(span if role is Role.TEXT else span._replace(role=role))

    def visit_children(
        self, element: Element, sequence: SpanSequence, role: Role, element_role: Role = Role.TEXT
    ) -> None:
        """Add the content of an element.

        Args:
            element: The parent element.
            sequence: The sequence to extend.
            role: The role of the text around `element`.
            element_role: The role that `element` gives to its content.
        """
        role = nest_role(role, element_role)
        is_in_text = has_mixed_content(element)
        for child in element.children:
            if isinstance(child, Element):
                self.visit_element(child, sequence, role, is_in_text)
            else:
                self.add_span(child, sequence, role)

    def start_sequence(self, element: Element) -> SpanSequence:
        """Return a new sequence for `element`, whose content is read apart from the text around it.

        Args:
            element: The element, which is marked as a block.

        Returns:
            An empty sequence, already appended to `sequences`.
        """
        element.is_block = True
        self.sequences.append([])
        return self.sequences[-1]

    def skip_element(self, element: Element, reason: str) -> None:
        """Record all text inside `element` as left unconverted, for this `reason`.

        Args:
            element: The element to skip, with its descendants.
            reason: The phrase that the warning shows.
        """
        for descendant in element.iter_elements():
            self.skipped_spans += [(reason, span) for span in descendant.get_spans() if span.is_writable]
