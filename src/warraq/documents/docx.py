"""Word files: the body, tables, text boxes, notes, comments, headers and footers. Other parts are copied."""

from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from .docx_runs import mark_converted_runs, set_text
from .docx_styles import WordStyles, qualify_name
from .scripts import is_romanized
from .span_roles import NOTE_MARKERS, resolve_roles
from .spans import (
    LINE_BREAK,
    SPACE,
    Document,
    Role,
    SkippedText,
    SpanSequence,
    TextSpan,
    combine_documents,
    find_changes,
    has_writable_span,
    join_spans,
)
from .zip_package import Node, ZipPackage, serialize_xml

# The label of each part that holds text, by the type of its relationship to the main part.
_PART_LABELS = {
    "header": "header",
    "footer": "footer",
    "footnotes": "footnote",
    "endnotes": "endnote",
    "comments": "comment",
}
_SKIP_REASONS = {
    "chart": "charts and diagrams",
    "chartEx": "charts and diagrams",
    "diagramData": "charts and diagrams",
    "glossaryDocument": "building blocks",
    "core-properties": "document properties",
}
_BREAKS = {
    "br": LINE_BREAK,
    "cr": LINE_BREAK,
    "tab": TextSpan("\t"),
    "ptab": TextSpan("\t"),
    "sym": SPACE,
    "noBreakHyphen": TextSpan("-"),
}
_REVISION_ROLES = {"del": Role.VARIANT, "moveFrom": Role.VARIANT, "ins": Role.INSERTED, "moveTo": Role.INSERTED}
_ALTERNATIVE_TEXT = etree.XPath("//*[local-name() = 'docPr']/@descr | //*[local-name() = 'textpath']/@string")
_FIELD_CODES = etree.XPath("//*[local-name() = 'fldSimple']/@*[local-name() = 'instr']")


def _locate_run(run: Node, styles: WordStyles) -> tuple[Node | None, Role]:
    """Return the element in whose text a run is read, and the run's role there."""
    container = None
    role = Role.TEXT
    for ancestor in run.iterancestors():
        name = ancestor.tag.rpartition("}")[2]
        # A text box's paragraphs, and a ruby annotation, are inside a run of other text.
        if name in ("p", "rt"):
            container = ancestor
            break
        if role is not Role.VARIANT:
            role = _REVISION_ROLES.get(name, role)

    if role is not Role.VARIANT and styles.is_superscript(run):
        role = Role.SUPERSCRIPT
    return container, role


def _is_math_run(run: Node) -> bool:
    return run.tag.endswith("/math}r")


def _collect_paragraphs(root: Node, styles: WordStyles) -> list[SpanSequence]:
    paragraphs: dict[Node | None, SpanSequence] = defaultdict(list)
    previous_math_parent = None
    for run in root.iter("{*}r"):
        container, role = _locate_run(run, styles)
        sequence = paragraphs[container]
        # An equation, and each operand in it, is a separate word.
        math_parent = run.getparent() if _is_math_run(run) else None
        if math_parent is not previous_math_parent and sequence:
            sequence.append(SPACE)
        previous_math_parent = math_parent

        for node in run.iterchildren(etree.Element):
            name = node.tag.rpartition("}")[2]
            if name in ("t", "delText") and node.text:
                sequence.append(TextSpan(node.text, node, role=Role.VARIANT if name == "delText" else role))
            elif name in _BREAKS:
                sequence.append(_BREAKS[name]._replace(role=role))
    return list(paragraphs.values())


def _collect_skipped_markup(root: Node) -> Iterator[SkippedText]:
    field_codes = "".join(node.text or "" for node in root.iter("{*}instrText", "{*}delInstrText"))
    yield "field codes", " ".join([field_codes, *_FIELD_CODES(root)])
    yield "descriptions of images and WordArt", " ".join(_ALTERNATIVE_TEXT(root))


def _read_part(package: ZipPackage, name: str, label: str, styles: WordStyles) -> Document:
    root = package.parse_part(name)
    if "wordprocessingml" not in root.tag:
        raise ValueError(f"is not a Word file: the root element of {name!r} is {root.tag.rpartition('}')[2]!r}")
    if root.find(".//{*}altChunk") is not None:
        raise ValueError("embeds another document that Word has not merged yet; open it in Word and save it again")

    running_text: SpanSequence = []
    deleted_text: SpanSequence = []
    note_markers: SpanSequence = []
    for paragraph in _collect_paragraphs(root, styles):
        resolved = resolve_roles(paragraph)
        running_text += [*resolved.running_text, LINE_BREAK]
        note_markers += resolved.note_markers
        for variant in resolved.variants:
            deleted_text += [*variant, LINE_BREAK]
    sequences = list(filter(has_writable_span, [running_text, deleted_text]))
    skipped = [(NOTE_MARKERS, " ".join(span.text for span in note_markers)), *_collect_skipped_markup(root)]

    def rebuild(results: list[str]) -> bytes:
        changes = find_changes(sequences, results)
        if not changes:
            return package.read_part(name)
        is_romanization = is_romanized("".join(span.text for span, _ in changes), "".join(text for _, text in changes))
        for span, text in changes:
            set_text(span.node, text)
        runs = dict.fromkeys(span.node.getparent() for span, _ in changes)
        # The schemas of equations and drawings do not allow Word's run properties in the same position.
        word_run_tag = qualify_name(root, "r")
        mark_converted_runs(
            [run for run in runs if run.tag == word_run_tag and run is not root], styles, is_romanization
        )
        return serialize_xml(root)

    texts = [join_spans(sequence) for sequence in sequences]
    return Document(texts, rebuild, skipped, [label] * len(texts))


def read_docx(content: bytes) -> Document:
    """Read a Word document or template, with or without macros.

    Args:
        content: The bytes of the file.

    Returns:
        A document with the running text and the tracked deletions of each part, in archive order.

    Raises:
        ValueError: If the file is damaged, encrypted, too large or not a Word file.
    """
    package = ZipPackage(content, ".docx")
    relationships = package.read_relationships()
    main_part = next((link.target for link in relationships if link.type == "officeDocument"), None)
    if main_part is None:
        raise ValueError("is not a Word file: it holds no document")
    relationships += package.read_relationships(main_part)
    link_types = {package.get_member_name(link.target): link.type for link in relationships if link.target in package}

    labels = {name: _PART_LABELS[link_type] for name, link_type in link_types.items() if link_type in _PART_LABELS}
    labels[package.get_member_name(main_part)] = ""
    styles_part = next((name for name, link_type in link_types.items() if link_type == "styles"), None)
    styles = WordStyles(package.parse_part(styles_part) if styles_part else None)
    skipped = [
        (_SKIP_REASONS[link_type], " ".join(package.parse_part(name).itertext()))
        for name, link_type in link_types.items()
        if link_type in _SKIP_REASONS
    ]

    names = [name for name in dict.fromkeys(package.list_parts()) if name in labels]
    parts = [_read_part(package, name, labels[name], styles) for name in names]
    document = combine_documents(parts, lambda contents: package.serialize(dict(zip(names, contents, strict=True))))
    return document._replace(skipped=[item for item in (*document.skipped, *skipped) if not item[1].isascii()])
