"""Parse XML into an element tree. No external entity is fetched, and no entity is expanded without a bound."""

import re
from html import unescape
from html.entities import html5
from xml.parsers import expat

from .elements import Element, escape_text
from .scripts import count_letters
from .spans import MAX_DEPTH, SPACE, TextSpan, create_depth_error

_MAX_ENTITY_LENGTH = 1000
_MAX_ENTITY_DEPTH = 4
# An entity of up to this many letters is a character or a ligature.
_MAX_CHARACTER_ENTITY_LETTERS = 2
_MAX_WORD_PART_LENGTH = 40
_REFERENCE = re.compile(r"&([^\s&;]+);")
_PREDEFINED_ENTITIES = frozenset(["amp", "apos", "gt", "lt", "quot"])


def _escape_cdata(text: str) -> str:
    return text.replace("]]>", "]]]]><![CDATA[>")


class _XmlTreeBuilder:
    """Handles expat's events, and converts its byte offsets to character offsets."""

    def __init__(self, source: str, expand_entities: bool) -> None:
        self.source = source
        self.expand_entities = expand_entities
        self.content = source.encode()
        self.byte_offset = 0
        self.offset = 0
        self.document = Element("")
        self.open_elements = [self.document]
        self.pending_text = ""
        self.is_in_cdata = False
        self.entity_values: dict[str, str] = {}
        self.expanded_entities: dict[tuple[str, int], str | None] = {}

        self.parser = expat.ParserCreate("utf-8")
        self.parser.StartElementHandler = self.handle_start_tag
        self.parser.EndElementHandler = self.handle_end_tag
        self.parser.CharacterDataHandler = self.handle_text
        self.parser.EntityDeclHandler = self.handle_entity_declaration
        # With a default handler, expat reports a reference to an entity instead of its content.
        self.parser.DefaultHandler = self.handle_other_markup

    def flush_text(self) -> None:
        """Advance to the current event, which is where the pending text ends."""
        start = self.offset
        self.offset += len(self.content[self.byte_offset : self.parser.CurrentByteIndex].decode())
        self.byte_offset = self.parser.CurrentByteIndex
        if self.pending_text:
            parent = self.open_elements[-1]
            escape = _escape_cdata if self.is_in_cdata else escape_text
            parent.children.append(TextSpan(self.pending_text, parent, start, self.offset, escape))
            self.pending_text = ""

    def handle_start_tag(self, name: str, attributes: dict[str, str]) -> None:
        self.flush_text()
        if len(self.open_elements) > MAX_DEPTH:
            raise create_depth_error()
        local_name = name.rpartition(":")[2]
        self.open_elements.append(self.open_elements[-1].append_element(local_name, attributes, self.offset))

    def handle_end_tag(self, name: str) -> None:
        self.flush_text()
        element = self.open_elements.pop()
        element.has_end_tag = bool(element.children) or not self.source.endswith("/>", 0, self.offset)

    def handle_text(self, text: str) -> None:
        self.flush_text()
        self.pending_text = text

    def handle_entity_declaration(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is not None and not is_parameter:
            self.entity_values.setdefault(name, value)

    def handle_other_markup(self, markup: str) -> None:
        self.flush_text()
        self.is_in_cdata = markup == "<![CDATA["
        if markup.startswith("&"):
            self.add_entity_reference(markup)

    def expand_entity(self, name: str, depth: int = 0) -> str | None:
        """Return an entity's text, or None if it is external, holds markup or exceeds the limits."""
        if name.startswith("#") or name in _PREDEFINED_ENTITIES or name not in self.entity_values:
            # An external DTD is not loaded, but those in use declare HTML's character entities.
            return unescape(f"&{name};") if name.startswith("#") else html5.get(f"{name};")
        value = self.entity_values[name]
        if depth > _MAX_ENTITY_DEPTH or len(value) > _MAX_ENTITY_LENGTH or "<" in value:
            return None
        if (name, depth) not in self.expanded_entities:
            parts = _REFERENCE.split(value)
            expansions = [self.expand_entity(reference, depth + 1) for reference in parts[1::2]]
            parts[1::2] = [expansion or "" for expansion in expansions]
            is_valid = None not in expansions and sum(map(len, parts)) <= _MAX_ENTITY_LENGTH
            self.expanded_entities[name, depth] = "".join(parts) if is_valid else None
        return self.expanded_entities[name, depth]

    def add_entity_reference(self, reference: str) -> None:
        """Read an entity that is part of a word as text. An entity of whole words keeps its reference."""
        parent = self.open_elements[-1]
        end = self.offset + len(reference)
        text = self.expand_entity(reference[1:-1]) if self.expand_entities else None
        if text is not None and len(text) <= _MAX_WORD_PART_LENGTH:
            touches_letter = self.source[self.offset - 1].isalpha() or self.source[end : end + 1].isalpha()
            if touches_letter or sum(count_letters(text)) <= _MAX_CHARACTER_ENTITY_LETTERS:
                parent.children.append(TextSpan(text, parent, self.offset, end, escape_text))
                return
        parent.children.append(SPACE)


def parse_xml(source: str, expand_entities: bool = True) -> Element:
    """Parse an XML document.

    Args:
        source: The decoded document. Its encoding declaration is ignored.
        expand_entities: Whether to read an entity within a word as its text. Otherwise every entity is a space.

    Returns:
        The root element.

    Raises:
        ValueError: If `source` is not well-formed, or is nested more than `MAX_DEPTH` levels deep.
    """
    builder = _XmlTreeBuilder(source, expand_entities)
    try:
        builder.parser.Parse(builder.content, True)
    except expat.ExpatError as error:
        raise ValueError(f"is not well-formed XML: {error}") from error
    [root] = builder.document.get_children()
    root.parent = None
    return root
