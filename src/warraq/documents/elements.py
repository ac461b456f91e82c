"""The element tree that HTML, XML and Markdown are parsed into. It keeps the source offsets of text and attributes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from .spans import Replacement, TextSpan

_TAG_NAME = re.compile(r"<[^\s/>]+")
_ATTRIBUTE = re.compile(
    r"""[\s/]*+(?P<name>[^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?+""",
    re.ASCII,
)


@dataclass(eq=False, slots=True)
class Element:
    """An element of a markup tree.

    Attributes:
        name: The tag name, without a namespace prefix.
        attributes: The decoded attribute values, by name.
        start: The source offset of the start tag, or -1 if the source has no tag for this element.
        parent: The enclosing element, or None for the root.
        children: The child elements and text, in source order.
        is_block: Whether the element's text is a passage of its own, such as a paragraph or a note.
        has_end_tag: Whether the source closes the element with an end tag.
        value_ranges: The source offsets of attribute values that are not in a start tag, as in front matter.
    """

    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    start: int = -1
    parent: "Element | None" = field(default=None, repr=False)
    children: list["Element | TextSpan"] = field(default_factory=list)
    is_block: bool = False
    has_end_tag: bool = False
    value_ranges: dict[str, tuple[int, int]] | None = None

    def append_element(self, name: str, attributes: dict[str, str] | None = None, start: int = -1) -> "Element":
        """Create an element with this `name`, `attributes` and `start` offset, and return it as the last child.

        Args:
            name: The tag name.
            attributes: The attribute values by name.
            start: The offset of the start tag in the source, or -1.

        Returns:
            The new child.
        """
        child = Element(name, attributes or {}, start, self)
        self.children.append(child)
        return child

    def get_children(self, *names: str) -> list["Element"]:
        """Return the child elements, or only those that have one of `names`."""
        return [child for child in self.children if isinstance(child, Element) and (not names or child.name in names)]

    def get_spans(self) -> list[TextSpan]:
        """Return the text that is directly inside the element."""
        return [child for child in self.children if isinstance(child, TextSpan)]

    def iter_elements(self) -> Iterator["Element"]:
        """Yield the element and its descendants in source order."""
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            stack += reversed(element.get_children())

    def find_value_range(self, source: str, name: str) -> tuple[int, int] | None:
        """Locate the value of an attribute.

        Args:
            source: The text that the tree was parsed from.
            name: The attribute's name, in any case.

        Returns:
            The start and end offsets of the value, inside any quotes, or None if the source has no such value.
        """
        if self.value_ranges is not None:
            return self.value_ranges.get(name)
        for attribute_name, start, end in iter_attributes(source, self.start):
            if attribute_name.lower() == name.lower():
                return start, end
        return None

    def set_attribute(self, source: str, name: str, value: str) -> list[Replacement]:
        """Build the edit that changes or adds an attribute.

        Args:
            source: The text that the tree was parsed from.
            name: The attribute's name.
            value: Its new value, not escaped.

        Returns:
            One replacement, or none if the element has no tag to add the attribute to.
        """
        if value_range := self.find_value_range(source, name):
            return [(*value_range, escape(value))]
        if self.start >= 0 and (tag_name := _TAG_NAME.match(source, self.start)):
            return [(tag_name.end(), tag_name.end(), f' {name}="{escape(value)}"')]
        return []


def iter_attributes(source: str, tag_start: int) -> Iterator[tuple[str, int, int]]:
    """Scan the attributes of a start tag.

    Args:
        source: HTML or XML.
        tag_start: The offset of the tag's `<`, or -1 for no tag.

    Yields:
        The name of each attribute that has a value, and the start and end offsets of that value.
    """
    match = _TAG_NAME.match(source, tag_start) if tag_start >= 0 else None
    while match and (match := _ATTRIBUTE.match(source, match.end())):
        if match.lastindex and match.lastgroup != "name":
            yield match["name"], *match.span(match.lastindex)


def escape_text(text: str) -> str:
    """Escape `text` for use as the content of an HTML or XML element.

    Args:
        text: Plain text.

    Returns:
        The text with `&`, `<` and `>` as character references.
    """
    return escape(text, quote=False)
