"""The texts that format 1 extracts from Word, HTML, XML and Markdown files."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from lxml import etree
from markdown_it import MarkdownIt

from ...documents.elements import Element
from ...documents.spans import LINE_BREAK, SPACE, SpanSequence, TextSpan
from ...documents.xml_tree import parse_xml
from ...documents.zip_package import ZipPackage

_DOCX_TEXT_PARTS = ("main+xml", "footnotes+xml", "endnotes+xml", "comments+xml", "header+xml", "footer+xml")
_DOCX_BREAKS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "sym": " ", "noBreakHyphen": "-"}

_HTML_INLINE = frozenset(
    """a abbr b bdi bdo big cite data del dfn em font i ins mark nobr s small span strike strong sub sup
    time tt u wbr""".split()
)
_HTML_SKIPPED = frozenset(["code", "kbd", "samp", "script", "style", "title"])
_HTML_NEVER_SKIPPED = frozenset("area base body br col embed hr html img input link meta source track wbr".split())
_HTML_TOKEN = re.compile(r"&#?\w{1,32};?|[<>&]|[^<>&]+", re.ASCII)

_TEI_INLINE = frozenset(
    """abbr add addSpan am anchor c corr damage date del delSpan emph ex expan foreign g geogName handShift
    hi lem m metamark mod name num orgName orig pc persName placeName ptr rdg redo ref reg restore
    retrace roleName rs secl seg sic span supplied surplus term title unclear undo""".split()
)
_TEI_MILESTONES = frozenset(["cb", "gb", "lb", "milestone", "pb"])
_TEI_ALTERNATIVES = frozenset(["app", "choice", "rdgGrp", "subst"])
_TEI_NOTES = frozenset(["desc", "figDesc", "fw", "note"])
_TEI_SKIPPED = frozenset(["code", "egXML", "formula", "idno", "teiHeader"])
_TEI_BOUNDARIES = {"gap": TextSpan(" … "), "w": SPACE}

_MARKDOWN_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"\ufeff?---\r?\n[\w-]+:.*?\n---(?=\r?\n|$)", re.DOTALL)
_LINK_TARGET = r"[/#]|\w\.\w"
_MARKDOWN_SEPARATORS = (
    r"(?<![\u0590-\u05ff`])(?P<ticks>`{1,3})[^`].{0,2000}?(?P=ticks)",
    rf"(?<=\])\((?=[^\s()]{{0,2000}}?(?:{_LINK_TARGET}))(?:[^()]|\([^()]{{0,200}}\)){{1,2000}}\)",
    r"\[\^[^\s\[\]]{1,100}\]",
    r"\b(?:https?|mailto):[^\s<>]+",
    r"<br ?/?>|\{#[^\s{}]{1,200}\}",
)
_MARKDOWN_INLINE = r"[*_]+|~~|</?[a-zA-Z][^<>]{0,2000}>"


def _extract_docx_part(root: Any) -> Iterator[str]:
    paragraphs: dict[Any, str] = defaultdict(str)
    deleted_text = ""
    has_text = False
    for run in root.iter("{*}r"):
        paragraph = next(run.iterancestors("{*}p"), root)
        paragraphs[paragraph] += ""  # an empty run also gives its paragraph a line
        for node in run.iterchildren(etree.Element):
            name = etree.QName(node).localname
            if name == "t" and node.text:
                paragraphs[paragraph] += node.text
                has_text = True
            elif name == "delText" and node.text:
                deleted_text += node.text + "\n"
            else:
                paragraphs[paragraph] += _DOCX_BREAKS.get(name, "")
    if has_text:
        yield "".join(text + "\n" for text in paragraphs.values())
    if deleted_text:
        yield deleted_text


def extract_docx_texts(content: bytes) -> Iterator[str]:
    """Yield the text and the tracked deletions of each part of the Word file `content`, in the archive's order."""
    package = ZipPackage(content, ".docx")
    overrides = package.parse_part("[Content_Types].xml").iter("{*}Override")
    content_types = {entry.get("PartName", "").lstrip("/"): entry.get("ContentType", "") for entry in overrides}
    for name in package.list_parts():
        content_type = content_types.get(name, "")
        if "word" in content_type and content_type.endswith(_DOCX_TEXT_PARTS):
            yield from _extract_docx_part(package.parse_part(name))


class _HtmlTextParser(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.source = source
        self.line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", source))]
        self.parts: list[str] = []
        self.has_text = False
        self.text_start: int | None = None
        self.skipped_tag = ""
        self.skipped_depth = 0

    def get_offset(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def flush_text(self, data: str = "") -> None:
        if self.text_start is not None:
            tokens = _HTML_TOKEN.findall(self.source, self.text_start, self.get_offset())
            self.parts += map(html.unescape, tokens)
            self.has_text |= bool(tokens)
            self.text_start = None

    handle_comment = handle_decl = handle_pi = unknown_decl = flush_text  # type: ignore[assignment]

    def handle_data(self, data: str) -> None:
        if self.text_start is None and not self.skipped_depth:
            self.text_start = self.get_offset()

    def add_boundary(self, tag: str) -> None:
        self.flush_text()
        if tag not in _HTML_INLINE:
            self.parts.append(" " if tag in _HTML_SKIPPED else "\n")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.add_boundary(tag)
        if self.skipped_depth:
            self.skipped_depth += tag == self.skipped_tag
        elif tag in _HTML_SKIPPED or (("translate", "no") in attrs and tag not in _HTML_NEVER_SKIPPED):
            self.skipped_tag = tag
            self.skipped_depth = 1
            self.parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        self.add_boundary(tag)
        if self.skipped_depth and tag == self.skipped_tag:
            self.skipped_depth -= 1


def extract_html_texts(source: str) -> list[str]:
    """Return the one text of the HTML `source`, or none if it has only markup."""
    parser = _HtmlTextParser(source)
    try:
        parser.feed(source)
        parser.close()
    except AssertionError as error:
        raise ValueError(f"is not HTML: {error}") from error
    parser.flush_text()
    return ["".join(parser.parts)] if parser.has_text else []


class _TeiExtractor:
    def __init__(self) -> None:
        self.sequences: list[SpanSequence] = []
        self.is_joining = False

    def add_sequence(self, element: Element) -> None:
        was_joining = self.is_joining
        self.is_joining = False
        self.sequences.append([])
        self.visit_children(element, self.sequences[-1])
        self.is_joining = was_joining

    def visit_children(self, element: Element, sequence: SpanSequence) -> None:
        for child in element.children:
            if isinstance(child, Element):
                self.visit_element(child, sequence)
            elif not self.is_joining:
                sequence.append(child)
            elif text := child.text.lstrip():
                sequence.append(child._replace(text=text))
                self.is_joining = False

    def visit_element(self, element: Element, sequence: SpanSequence) -> None:
        if element.name in _TEI_SKIPPED:
            sequence.append(SPACE)
        elif element.name in _TEI_NOTES:
            self.add_sequence(element)
        elif element.name in _TEI_ALTERNATIVES and (readings := element.get_children()):
            main_reading = (element.get_children("add", "lem") or readings)[0]
            for reading in readings:
                if reading is main_reading:
                    self.visit_element(reading, sequence)
                else:
                    self.add_sequence(reading)
        elif element.name in _TEI_MILESTONES and element.attributes.get("break") == "no":
            while sequence and sequence[-1].text.isspace():
                sequence.pop()
            if sequence and sequence[-1].is_writable:
                sequence[-1] = sequence[-1]._replace(text=sequence[-1].text.rstrip())
            self.is_joining = True
        else:
            boundary = [] if element.name in _TEI_INLINE else [_TEI_BOUNDARIES.get(element.name, LINE_BREAK)]
            sequence += boundary
            self.visit_children(element, sequence)
            if element.children:
                sequence += boundary


def _get_attribute_spans(element: Element, name: str) -> SpanSequence:
    return [TextSpan(element.attributes[name], element)] if name in element.attributes else []


def _extract_alto_sequences(root: Element) -> list[SpanSequence]:
    words: SpanSequence = []
    glyphs: SpanSequence = []
    variants = []
    for line in (element for element in root.iter_elements() if element.name == "TextLine"):
        strings = line.get_children("String")
        for string in strings:
            words += [*_get_attribute_spans(string, "CONTENT"), SPACE]
            for glyph in string.get_children("Glyph"):
                glyphs += _get_attribute_spans(glyph, "CONTENT")
            glyphs.append(SPACE)
            variants.append(_get_attribute_spans(string, "SUBS_CONTENT"))
            variants += [variant.get_spans() for variant in string.get_children("ALTERNATIVE")]
        has_first_part = any(string.attributes.get("SUBS_TYPE") == "HypPart1" for string in strings)
        for sequence in (words, glyphs):
            if sequence and sequence[-1] is SPACE:
                sequence[-1:] = [] if has_first_part or line.get_children("HYP") else [LINE_BREAK]
    return [words, glyphs, *variants]


def _extract_page_sequences(root: Element) -> list[SpanSequence]:
    sequences: dict[tuple[str, str, int], SpanSequence] = defaultdict(list)

    def visit_element(element: Element) -> None:
        for index, reading in enumerate(element.get_children("TextEquiv")):
            for text in reading.get_children("Unicode", "PlainText"):
                sequences[element.name, text.name, index] += text.get_spans()
        for child in element.get_children():
            visit_element(child)
        if element.name in ("Word", "TextLine") or element.name.endswith("Region"):
            for (level, _, _), sequence in sequences.items():
                if level in (element.name, "Glyph") or (level, element.name) == ("Word", "TextLine"):
                    sequence.append(SPACE if element.name == "Word" else LINE_BREAK)

    for page in root.get_children("Page"):
        visit_element(page)
    return list(sequences.values())


def extract_xml_texts(source: str) -> list[str]:
    """Return the texts of the XHTML, ALTO, PAGE or TEI `source`."""
    root = parse_xml(source, expand_entities=False)
    if root.name == "html":
        return extract_html_texts(source)
    if root.name == "alto":
        sequences = _extract_alto_sequences(root)
    elif root.name == "PcGts":
        sequences = _extract_page_sequences(root)
    else:
        extractor = _TeiExtractor()
        extractor.add_sequence(root)
        sequences = extractor.sequences
    return ["".join(span.text for span in spans) for spans in sequences if any(span.is_writable for span in spans)]


def extract_markdown_texts(source: str) -> list[str]:
    """Return the one text of the Markdown `source`."""
    environment: dict[str, Any] = {}
    tokens = MarkdownIt().enable("table").disable("inline").parse(source.removeprefix("\ufeff"), environment)
    references = environment.get("references", {})
    links = {label: link for label, link in references.items() if re.search(_LINK_TARGET, link["href"])}
    skipped_ranges = [token.map for token in tokens if token.type in ("fence", "code_block")]
    skipped_ranges += [link["map"] for link in links.values()]
    if front_matter := _FRONT_MATTER.match(source):
        skipped_ranges.append([0, front_matter.group().count("\n") + 1])
    skipped_lines = {index for line_range in skipped_ranges for index in range(*line_range or [0])}
    table_lines = {index for token in tokens if token.type == "table_open" for index in range(*token.map or [0])}

    separators = "|".join([*_MARKDOWN_SEPARATORS, *(rf"\[{re.escape(label)}\](?![\[(])" for label in links)])
    prose_markup = re.compile(f"(?P<separator>{separators})|{_MARKDOWN_INLINE}", re.IGNORECASE)
    table_markup = re.compile(rf"(?P<separator>{separators}|\|)|{_MARKDOWN_INLINE}", re.IGNORECASE)
    lines = []
    for index, line in enumerate(_MARKDOWN_LINE.findall(source)):
        markup = table_markup if index in table_lines else prose_markup
        lines.append("\n" if index in skipped_lines else markup.sub(lambda m: " " if m["separator"] else "", line))
    return ["".join(lines)]
