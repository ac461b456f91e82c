"""XML. The root element selects XHTML, ALTO or PAGE, and anything else is read by the rules of TEI."""

from collections.abc import Iterator

from .html import build_html_document, declare_utf8
from .ocr import build_alto_document, build_page_document
from .spans import Document, Selection
from .tei import build_tei_document
from .xml_tree import parse_xml


def read_xml(chunks: Iterator[str], selection: Selection) -> Iterator[Document]:
    """Read an XML file.

    Args:
        chunks: The decoded content.
        selection: Only `keep_hebrew` applies.

    Yields:
        One document for the whole file.
    """
    source = declare_utf8("".join(chunks), is_html=False)
    root = parse_xml(source)
    if root.name == "html":
        source = declare_utf8(source, is_html=True)
        yield build_html_document(source, parse_xml(source), selection.keep_hebrew)
    elif root.name == "alto":
        yield build_alto_document(source, root)
    elif root.name == "PcGts":
        yield build_page_document(source, root)
    else:
        yield build_tei_document(source, root, selection.keep_hebrew)
