"""Parse HTML into an element tree in linear time.

`html.parser` is quadratic on unclosed tags and implies no end tags, and the parsers that follow the HTML standard
report no source offsets.
"""

import re
from collections import Counter
from html import unescape

from .elements import Element, escape_text, iter_attributes
from .spans import LINE_BREAK, MAX_DEPTH, TextSpan

INLINE_ELEMENTS = frozenset(
    """a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr rb ruby s small span strike strong sub
    sup time tt u var wbr""".split()
)
CODE_ELEMENTS = frozenset(["code", "kbd", "samp", "script", "style"])
_VOID_ELEMENTS = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_CLOSING_PARAGRAPH = frozenset(
    """address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer form h1
    h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table ul""".split()
)
BLOCK_ELEMENTS = _CLOSING_PARAGRAPH | frozenset(
    """body br button caption head html img input label legend option q select tbody td textarea tfoot th thead
    tr""".split()
)
_RAW_TEXT_END = {name: re.compile(rf"</{name}(?![^\s/<>])", re.IGNORECASE) for name in ("script", "style", "title")}

_CELLS = ("td", "th")
_ROW_GROUPS = ("caption", "colgroup", "tbody", "tfoot", "thead")
# For a start tag: the open elements whose end tag it implies, and the containers at which the search stops.
_IMPLIED_END_TAGS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "body": (("head",), ()),
    "li": (("li",), ("menu", "ol", "ul")),
    "option": (("option",), ("select",)),
    "optgroup": (("option", "optgroup"), ("select",)),
    "tr": (("caption", "colgroup", "tr", *_CELLS), ("table",)),
    **dict.fromkeys(("dd", "dt"), (("dd", "dt"), ("dl",))),
    **dict.fromkeys(("rp", "rt"), (("rb", "rp", "rt"), ("ruby",))),
    **dict.fromkeys(_CELLS, (_CELLS, ("table",))),
    **dict.fromkeys(_ROW_GROUPS, ((*_ROW_GROUPS, "tr", *_CELLS), ("table",))),
}

# Each alternative also matches at the end of the source, so that no unclosed construct is scanned twice.
_MARKUP = re.compile(
    r"""<(?P<slash>/?)(?P<name>[a-zA-Z][^\s/>]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+(?:>|(?P<unclosed>\Z))
    | <!--(?:-?>|.*?(?:--!?>|\Z))
    | <!\[CDATA\[.*?(?:\]\]>|\Z)
    | <[!?][^>]*+>?""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_END_TAG = re.compile(r"</([a-zA-Z][^\s/<>]*+)")
# A character reference or a bare delimiter is a span of its own, so it keeps its spelling unless it changes.
_TEXT_TOKEN = re.compile(r"&#?\w{1,32};?|[<>&]|[^<>&]+", re.ASCII)


class HtmlTreeBuilder:
    """Builds a tree from tags and text, with the end tags that HTML implies.

    Args:
        source: The text that contains the tags.

    Attributes:
        root: An unnamed element that holds the top-level nodes.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.root = Element("")
        self._open_elements = [self.root]
        self._open_counts: Counter[str] = Counter()
        self._last_end_tags = {match[1].lower(): match.start() for match in _END_TAG.finditer(source)}

    @property
    def current_element(self) -> Element:
        """The innermost open element."""
        return self._open_elements[-1]

    def add_text(self, start: int, end: int) -> None:
        """Add `source[start:end]` as text, with its character references decoded.

        Args:
            start: The offset of the text in the source.
            end: The offset after it.
        """
        parent = self.current_element
        for token in _TEXT_TOKEN.finditer(self.source, start, end):
            parent.children.append(TextSpan(unescape(token.group()), parent, *token.span(), escape_text))

    def add_tag(self, tag: re.Match[str]) -> int:
        """Add a start or end tag.

        Args:
            tag: A match of the whole tag in `source`, with the groups "slash" and "name".

        Returns:
            The offset at which parsing continues, which is after the content of a script, style or title.
        """
        name = tag["name"].lower()
        if tag["slash"]:
            self._close_element(name)
            return tag.end()

        if name in _CLOSING_PARAGRAPH:
            self._close_implied_elements(("p",), ("button", "table"))
        if name in _IMPLIED_END_TAGS:
            self._close_implied_elements(*_IMPLIED_END_TAGS[name])
        # At the maximum depth, an element becomes a sibling instead of a child, as in browsers.
        self._pop_elements(MAX_DEPTH)
        element = self.current_element.append_element(name, self._parse_attributes(tag), tag.start())

        # An inline element that is never closed is a typing error, and must not apply to the rest of the file.
        is_inline = name in INLINE_ELEMENTS or name in CODE_ELEMENTS or name in _RAW_TEXT_END
        if name in _VOID_ELEMENTS or tag.group().endswith("/>") or (is_inline and not self.is_closed_later(tag)):
            return tag.end()

        self._open_elements.append(element)
        self._open_counts[name] += 1
        if name in _RAW_TEXT_END and (end_tag := _RAW_TEXT_END[name].search(self.source, tag.end())):
            self.add_text(tag.end(), end_tag.start())
            return end_tag.start()
        return tag.end()

    def is_closed_later(self, tag: re.Match[str]) -> bool:
        """Return whether an end tag with the name of `tag` follows it in `source`.

        Args:
            tag: The match of a start tag.

        Returns:
            True if the last end tag of that name comes after it.
        """
        return self._last_end_tags.get(tag["name"].lower(), -1) >= tag.end()

    def _parse_attributes(self, tag: re.Match[str]) -> dict[str, str]:
        attributes: dict[str, str] = {}
        markup = tag.group()
        for name, start, end in iter_attributes(markup, 0):
            attributes.setdefault(name.lower(), markup[start:end])
        return attributes

    def _pop_elements(self, depth: int) -> None:
        while len(self._open_elements) > depth:
            self._open_counts[self._open_elements.pop().name] -= 1

    def _close_implied_elements(self, names: tuple[str, ...], containers: tuple[str, ...]) -> None:
        if not any(self._open_counts[name] for name in names):
            return
        for depth in range(len(self._open_elements) - 1, 0, -1):
            name = self._open_elements[depth].name
            if name in containers:
                return
            if name in names:
                self._pop_elements(depth)

    def _close_element(self, name: str) -> None:
        if not self._open_counts[name]:
            if name in BLOCK_ELEMENTS:
                self.current_element.children.append(LINE_BREAK)
            return
        for depth in range(len(self._open_elements) - 1, 0, -1):
            element = self._open_elements[depth]
            if element.name == name:
                element.has_end_tag = True
                self._pop_elements(depth)
                return
            # Closing the paragraph as well would split the word that a misnested end tag is in.
            if name in INLINE_ELEMENTS and element.name in _CLOSING_PARAGRAPH:
                return


def parse_html_tree(source: str) -> Element:
    """Parse an HTML document or fragment.

    Args:
        source: The decoded HTML. A tag that is still open at its end is read as text.

    Returns:
        An unnamed element that holds the top-level nodes.

    Raises:
        ValueError: If a script or style is never closed.
    """
    builder = HtmlTreeBuilder(source)
    offset = 0
    while (markup := _MARKUP.search(source, offset)) and markup["unclosed"] is None:
        builder.add_text(offset, markup.start())
        name = (markup["name"] or "").lower()
        is_start_tag = not markup["slash"] and not markup.group().endswith("/>")
        if name in ("script", "style") and is_start_tag and not builder.is_closed_later(markup):
            raise ValueError(f"never closes a <{name}>, so the text after it cannot be read")
        offset = builder.add_tag(markup) if markup["name"] else markup.end()
    builder.add_text(offset, len(source))
    return builder.root
