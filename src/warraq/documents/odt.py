"""OpenDocument text: the body, tables, frames, notes, comments, headers and footers. Other parts are copied."""

from collections import defaultdict
from typing import NamedTuple

from .odt_styles import OFFICE, PARAGRAPH_TAGS, STYLE, STYLE_NAME, TEXT, StyleSheet
from .scripts import has_arabic_letter, split_script_runs, starts_right_to_left
from .span_roles import NOTE_MARKERS, resolve_roles
from .spans import (
    LINE_BREAK,
    SPACE,
    Document,
    Role,
    SpanSequence,
    TextSpan,
    combine_documents,
    find_changes,
    has_writable_span,
    join_spans,
)
from .zip_package import Node, ZipPackage, serialize_xml

_CONTENT_PART = "content.xml"
_STYLES_PART = "styles.xml"
_MANIFEST_PART = "META-INF/manifest.xml"
_METADATA_PART = "meta.xml"

_BREAKS = {TEXT + "s": SPACE, TEXT + "tab": TextSpan("\t"), TEXT + "line-break": LINE_BREAK}
# The elements that may contain a `text:span`. A field holds plain text only.
_SPAN_CONTAINERS = (*PARAGRAPH_TAGS, TEXT + "span", TEXT + "a", TEXT + "meta", TEXT + "meta-field", TEXT + "ruby-base")
# Text that is inside a paragraph, but is not part of its running text.
_NESTED_CONTENT = (TEXT + "note", TEXT + "number", TEXT + "ruby-text", TEXT + "script", *PARAGRAPH_TAGS)
_DELETED_TEXT = "deleted"


class _TextSlot(NamedTuple):
    """The position of a string in an lxml tree: an element's `text`, or its `tail`."""

    element: Node
    is_tail: bool

    @property
    def container(self) -> Node:
        return self.element.getparent() if self.is_tail else self.element

    def get_text(self) -> str:
        return (self.element.tail if self.is_tail else self.element.text) or ""

    def set_text(self, text: str) -> None:
        if self.is_tail:
            self.element.tail = text
        else:
            self.element.text = text


def _collect_spans(element: Node, styles: StyleSheet, sequence: SpanSequence) -> None:
    """Append the running text of a paragraph, or of an element inside one, to `sequence`."""
    role = Role.SUPERSCRIPT if styles.is_superscript(element) else Role.TEXT
    if element.text:
        sequence.append(TextSpan(element.text, _TextSlot(element, is_tail=False), role=role))
    for child in element:
        if child.tag in _BREAKS:
            sequence.append(_BREAKS[child.tag])
        elif isinstance(child.tag, str) and child.tag.startswith(TEXT) and child.tag not in _NESTED_CONTENT:
            _collect_spans(child, styles, sequence)
        if child.tail:
            sequence.append(TextSpan(child.tail, _TextSlot(child, is_tail=True), role=role))


def _get_section(paragraph: Node) -> str:
    """Return the label of the text that a paragraph belongs to, or `_DELETED_TEXT`."""
    for ancestor in paragraph.iterancestors():
        if ancestor.tag == TEXT + "note":
            return "endnote" if ancestor.get(TEXT + "note-class") == "endnote" else "footnote"
        if ancestor.tag == OFFICE + "annotation":
            return "comment"
        if ancestor.tag == TEXT + "deletion":
            return _DELETED_TEXT
        for label in ("header", "footer"):
            if ancestor.tag.startswith(STYLE + label):
                return label
    return ""


def _collect_other_text(root: Node, spans: SpanSequence) -> str:
    """Return the text of a part that is in none of `spans`."""
    used_slots = {span.node for span in spans}
    slots = (_TextSlot(element, is_tail) for element in root.iter() for is_tail in (False, True))
    return " ".join(filter(None, (slot.get_text() for slot in slots if slot not in used_slots)))


def _write_text(slot: _TextSlot, text: str, styles: StyleSheet) -> None:
    """Write converted text. Where another language is declared, its Arabic goes into spans that override that."""
    container = slot.container
    if container.tag not in _SPAN_CONTAINERS or not styles.declares_other_language(container):
        slot.set_text(text)
        return
    slot.set_text("")
    for script_run in split_script_runs(text):
        if not has_arabic_letter(script_run):
            slot.set_text(slot.get_text() + script_run)
            continue
        span = container.makeelement(TEXT + "span", {STYLE_NAME: styles.get_arabic_text_style()})
        span.text = script_run
        leading_text = slot.get_text()
        if slot.is_tail:
            # Whether `addnext` inserts before or after the tail depends on the version of lxml.
            slot.set_text("")
            slot.element.addnext(span)
            slot.set_text(leading_text)
        else:
            container.insert(0, span)
        slot = _TextSlot(span, is_tail=True)


def _update_direction(
    paragraph: Node, spans: SpanSequence, new_texts: dict[_TextSlot, str], styles: StyleSheet
) -> None:
    if not any(span.node in new_texts for span in spans):
        return
    is_right_to_left = starts_right_to_left("".join([new_texts.get(span.node, span.text) for span in spans]))
    was_right_to_left = starts_right_to_left(join_spans(spans))
    direction = "rl" if is_right_to_left else "lr"
    # A paragraph that already began in Latin script has the direction that its writer chose.
    if was_right_to_left and styles.get_direction(paragraph) not in (None, direction):
        paragraph.set(STYLE_NAME, styles.get_paragraph_style(paragraph.get(STYLE_NAME), direction))


def _read_part(package: ZipPackage, name: str, root: Node, styles: StyleSheet) -> Document:
    paragraphs: dict[Node, SpanSequence] = {}
    sections: dict[str, SpanSequence] = defaultdict(list, {"": []})
    note_markers: SpanSequence = []
    all_spans: SpanSequence = []
    for paragraph in root.iter(*PARAGRAPH_TAGS, TEXT + "ruby-text"):
        spans: SpanSequence = []
        _collect_spans(paragraph, styles, spans)
        resolved = resolve_roles(spans)
        sections[_get_section(paragraph)] += [*resolved.running_text, LINE_BREAK]
        note_markers += resolved.note_markers
        all_spans += spans
        if paragraph.tag in PARAGRAPH_TAGS:
            paragraphs[paragraph] = resolved.running_text

    sections = {section: sequence for section, sequence in sections.items() if has_writable_span(sequence)}
    sequences = list(sections.values())
    skipped = [
        (NOTE_MARKERS, " ".join(span.text for span in note_markers)),
        ("note numbers, descriptions and metadata", _collect_other_text(root, all_spans)),
    ]

    def rebuild(results: list[str]) -> bytes:
        new_texts = {span.node: text for span, text in find_changes(sequences, results)}
        if not new_texts:
            return package.read_part(name)
        for slot, text in new_texts.items():
            _write_text(slot, text, styles)
        for paragraph, spans in paragraphs.items():
            _update_direction(paragraph, spans, new_texts, styles)
        return serialize_xml(root)

    labels = ["" if section == _DELETED_TEXT else section for section in sections]
    return Document([join_spans(sequence) for sequence in sequences], rebuild, skipped, labels)


def read_odt(content: bytes) -> Document:
    """Read an OpenDocument text or template.

    Args:
        content: The bytes of the file.

    Returns:
        A document with the body, then one text for each kind of note, for the headers and for the footers.

    Raises:
        ValueError: If the file is damaged, encrypted, too large or not an OpenDocument text.
    """
    package = ZipPackage(content, ".odt")
    if _MANIFEST_PART in package and b"encryption-data" in package.read_part(_MANIFEST_PART):
        raise ValueError("is protected by a password; save it without one")
    roots = {_CONTENT_PART: package.parse_part(_CONTENT_PART)}
    if roots[_CONTENT_PART].find(f"{OFFICE}body/{OFFICE}text") is None:
        raise ValueError(f"is not an OpenDocument text: {_CONTENT_PART!r} has no office:text element")
    if _STYLES_PART in package:
        roots[_STYLES_PART] = package.parse_part(_STYLES_PART)

    parts = [_read_part(package, name, root, StyleSheet(root, roots.get(_STYLES_PART))) for name, root in roots.items()]
    document = combine_documents(parts, lambda contents: package.serialize(dict(zip(roots, contents, strict=True))))

    skipped = list(document.skipped)
    for name in package.list_parts():
        if package.read_part(name) and (name == _METADATA_PART or name.endswith("/" + _CONTENT_PART)):
            reason = "document properties" if name == _METADATA_PART else "embedded objects"
            skipped.append((reason, " ".join(package.parse_part(name).itertext())))
    return document._replace(skipped=[item for item in skipped if not item[1].isascii()])
