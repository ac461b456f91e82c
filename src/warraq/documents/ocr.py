"""ALTO and PAGE, which can hold the same text several times: by region, line, word and glyph."""

from html import escape

from .elements import Element
from .language_attributes import AttributeRule, get_arabic_direction, get_arabic_language_tag
from .page_offsets import TaggedText
from .spans import LINE_BREAK, SPACE, Document, Replacement, SpanResult, SpanSequence, TextSpan
from .tree_document import build_tree_document

# Every line end extends every layer, so their number is bounded. A reading beyond them is converted on its own.
_MAX_PAGE_LAYERS = 64
_GLYPH_LEVELS = ("Glyph", "Grapheme")


def _get_page_script(value: str) -> str:
    """The PAGE schema has prefixed the script's name with its ISO 15924 code since 2016."""
    return "Arab - Arabic" if " - " in value else "Arabic"


_ALTO_ATTRIBUTES = (
    AttributeRule("LANG", get_arabic_language_tag),
    AttributeRule("language", get_arabic_language_tag),
    AttributeRule("BASEDIRECTION", get_arabic_direction),
)
_PAGE_ATTRIBUTES = (
    AttributeRule("primaryLanguage", lambda value: value and "Arabic"),
    AttributeRule("language", lambda value: value and "Arabic"),
    AttributeRule("primaryScript", _get_page_script),
    AttributeRule("script", _get_page_script),
    AttributeRule("readingDirection", lambda value: value.replace("left-to-right", "right-to-left")),
)


def _escape_attribute(text: str) -> str:
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")


def _read_attribute(source: str, element: Element, name: str) -> SpanSequence:
    """Return an attribute's value as a span, and add it to the element's text so that its language is counted."""
    if name not in element.attributes or not (value_range := element.find_value_range(source, name)):
        return []
    span = TextSpan(element.attributes[name], element, *value_range, _escape_attribute)
    element.children.append(span)
    return [span]


def build_alto_document(source: str, root: Element) -> Document:
    """Find the text of an ALTO document.

    Args:
        source: The text that the tree was parsed from.
        root: The `alto` element.

    Returns:
        A document whose texts are the words, the glyphs, and each substitution or alternative.
    """
    words: SpanSequence = []
    glyphs: SpanSequence = []
    alternatives: list[SpanSequence] = []
    for line in [element for element in root.iter_elements() if element.name == "TextLine"]:
        strings = line.get_children("String")
        for string in strings:
            words += [*_read_attribute(source, string, "CONTENT"), SPACE]
            for glyph in string.get_children("Glyph"):
                glyphs += _read_attribute(source, glyph, "CONTENT")
            glyphs.append(SPACE)
            alternatives.append(_read_attribute(source, string, "SUBS_CONTENT"))
            alternatives += [alternative.get_spans() for alternative in string.get_children("ALTERNATIVE")]
        if strings:
            is_hyphenated = strings[-1].attributes.get("SUBS_TYPE") == "HypPart1" or bool(line.get_children("HYP"))
            line_end = [] if is_hyphenated else [LINE_BREAK]
            words[-1:] = line_end
            glyphs[-1:] = line_end
    return build_tree_document(source, root, [words, glyphs, *alternatives], attribute_rules=_ALTO_ATTRIBUTES)


class _PageVisitor:
    """Collects one sequence per layer: a level, such as the lines, and the rank of a reading at that level."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.layers: dict[tuple[str, str, int], SpanSequence] = {}
        self.extra_readings: list[SpanSequence] = []
        self.tagged_texts: list[TaggedText] = []

    def visit_element(self, element: Element) -> None:
        readings = element.get_children("TextEquiv")
        has_offsets = "offset" in element.attributes.get("custom", "")
        for rank, reading in enumerate(readings):
            for text in reading.get_children("Unicode", "PlainText"):
                spans = text.get_spans()
                # The offsets count in the first Unicode reading.
                if has_offsets and text.name == "Unicode":
                    has_offsets = False
                    self.tagged_texts.append(TaggedText(self.source, element, spans))
                    spans = self.tagged_texts[-1].spans
                self.add_reading((element.name, text.name, rank), spans)
        for child in element.get_children():
            self.visit_element(child)
        is_level = bool(readings) or element.name in ("Word", "TextLine") or element.name.endswith("Region")
        if is_level and element.name not in _GLYPH_LEVELS:
            self.end_level(element.name)

    def add_reading(self, layer: tuple[str, str, int], spans: SpanSequence) -> None:
        if layer in self.layers or len(self.layers) < _MAX_PAGE_LAYERS:
            self.layers.setdefault(layer, []).extend(spans)
        else:
            self.extra_readings.append(spans)

    def end_level(self, name: str) -> None:
        """The end of a line also ends its words and glyphs. The text of a region has its own line breaks."""
        for (level, _, _), sequence in self.layers.items():
            if level == name or level in _GLYPH_LEVELS or (level, name) == ("Word", "TextLine"):
                sequence.append(SPACE if name == "Word" else LINE_BREAK)


def build_page_document(source: str, root: Element) -> Document:
    """Find the text of a PAGE document.

    Args:
        source: The text that the tree was parsed from.
        root: The `PcGts` element.

    Returns:
        A document with one text per layer. Rebuilding it updates the offsets in `custom` attributes.
    """
    visitor = _PageVisitor(source)
    for page in root.get_children("Page"):
        visitor.visit_element(page)

    def update_offsets(changes: list[SpanResult]) -> list[Replacement]:
        new_texts = {span.start: text for span, text in changes}
        return [edit for tagged_text in visitor.tagged_texts for edit in tagged_text.update_offsets(new_texts)]

    sequences = [*visitor.layers.values(), *visitor.extra_readings]
    return build_tree_document(source, root, sequences, attribute_rules=_PAGE_ATTRIBUTES, update_markup=update_offsets)
