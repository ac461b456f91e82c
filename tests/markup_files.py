"""Build small Word and OpenDocument files, and convert files without a model."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from warraq.documents import Selection, SkippedWords, convert_document, read_documents
from warraq.modeling.text_hebrew import HEBREW_WORD
from warraq.modeling.text_windows import SPAN_SEPARATOR

RELATIONSHIP_TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD_NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}
ODT_NAMESPACES = {
    **{name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "style", "text", "table")},
    "draw": "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0",
    "svg": "urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0",
}
_LETTER_TABLE = str.maketrans("אבגדהוזחטיכךלמםנןסעפףצץקרשת", "ابجدهوزحطيككلممننسعففصصقرشت")


def map_letters(text):
    """A stand-in for the model, which converts letter by letter."""
    return text.translate(_LETTER_TABLE)


def convert_content(content, format_name, convert_text=map_letters, skipped=None):
    """Convert `content`, and return the result in the same type, `str` or `bytes`."""
    source = content.encode() if isinstance(content, str) else content
    selection = Selection(keep_hebrew=True)
    result = convert_document(
        source, lambda texts: map(convert_text, texts), format_name=format_name, selection=selection, skipped=skipped
    )
    return result.decode() if isinstance(content, str) else result


def count_skipped_words(content, format_name, convert_text=map_letters):
    skipped = SkippedWords(HEBREW_WORD)
    convert_content(content, format_name, convert_text, skipped)
    return dict(skipped.counts)


def read_words(content, format_name):
    """Return the words of each text that the model receives."""
    [document] = read_documents(content.encode() if isinstance(content, str) else content, format_name)
    return [text.replace(SPAN_SEPARATOR, "").split() for text in document.texts]


def build_archive(parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def read_parts(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parse_part(content, name):
    return etree.fromstring(read_parts(content)[name])


def build_root(tag, namespaces, content):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in namespaces.items())
    return f"<{tag} {declarations}>{content}</{tag}>"


def build_relationships(targets):
    links = "".join(
        f'<Relationship Id="{link_type}" Type="{RELATIONSHIP_TYPES}/{link_type}" Target="{target}"/>'
        for link_type, target in targets.items()
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'
    )


def build_docx(body, **related_parts):
    """Build a Word file whose main part has a default content type, as the Open XML SDK writes it."""
    content_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types><Default Extension="xml" ContentType="{content_type}"/></Types>',
        "_rels/.rels": build_relationships({"officeDocument": "/word/document.xml"}),
        "word/document.xml": build_root("w:document", WORD_NAMESPACES, f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": build_relationships({name: f"{name}.xml" for name in related_parts}),
    }
    for name, content in related_parts.items():
        parts[f"word/{name}.xml"] = build_root(f"w:{name}", WORD_NAMESPACES, content)
    return build_archive(parts)


def build_run(text, properties="", tag="t"):
    properties = f"<w:rPr>{properties}</w:rPr>" if properties else ""
    return f'<w:r>{properties}<w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def build_odt(body, automatic_styles="", styles=""):
    content = f"<office:automatic-styles>{automatic_styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    return build_archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": build_root("office:document-content", ODT_NAMESPACES, content),
            "styles.xml": build_root("office:document-styles", ODT_NAMESPACES, styles),
        }
    )
