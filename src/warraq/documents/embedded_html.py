"""Strings that may contain HTML, as Sefaria's do. Editors also use angle brackets for their own remarks."""

import re
from operator import itemgetter

from .html import parse_html
from .spans import Document

_ATTRIBUTE = r"""\s++[a-zA-Z_:][\w:.-]*+(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?+"""
# A well-formed tag or comment, or else a `<` that an HTML parser would take for the start of one.
_MARKUP_START = re.compile(
    rf"(?P<markup></?(?P<name>[a-zA-Z][\w:-]*+)(?:{_ATTRIBUTE})*+\s*+/?>|<!--[^<]*?-->)|<(?=[a-zA-Z/!?])", re.ASCII
)
_END_TAG = re.compile(r"</([a-zA-Z]++)")
# Without an end tag, one of these would hide all the text after it.
_OPAQUE_ELEMENTS = frozenset(
    "code iframe kbd math noembed noframes plaintext pre samp script style svg template textarea title var xmp".split()
)
# A noncharacter that replaces a literal `<` while the HTML parser runs.
_LITERAL_BRACKET = "\ufffe"


def parse_string(value: str, keep_hebrew: bool) -> Document:
    """Read a string through its well-formed HTML tags. Every other angle bracket is text.

    Args:
        value: A string from a structured file.
        keep_hebrew: See `Selection`.

    Returns:
        A document that rebuilds the string.
    """
    plain_document = Document([value], itemgetter(0))
    if "<" not in value or _LITERAL_BRACKET in value:
        return plain_document
    unclosed_names = _OPAQUE_ELEMENTS - {name.lower() for name in _END_TAG.findall(value)}

    def is_markup(match: re.Match[str]) -> bool:
        return bool(match["markup"]) and (match["name"] or "").lower() not in unclosed_names

    def mask_literal_bracket(match: re.Match[str]) -> str:
        return match.group() if is_markup(match) else _LITERAL_BRACKET + match.group()[1:]

    if not any(map(is_markup, _MARKUP_START.finditer(value))):
        return plain_document
    try:
        document = parse_html(_MARKUP_START.sub(mask_literal_bracket, value), keep_hebrew)
    except ValueError:
        return plain_document
    return document._replace(rebuild=lambda results: document.rebuild(results).replace(_LITERAL_BRACKET, "<"))
