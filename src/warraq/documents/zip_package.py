"""ZIP containers of XML parts, as Office Open XML and OpenDocument files use them."""

import lzma
import posixpath
import zlib
from collections.abc import Mapping
from copy import copy
from io import BytesIO
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

Node: TypeAlias = etree._Element

MAX_UNPACKED_MB = 1000
MAX_MARKUP_MB = 100
_BYTES_PER_MB = 10**6
# `zipfile` raises RuntimeError for an encrypted member, and passes on the errors of each decompressor.
_ARCHIVE_ERRORS = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, lzma.LZMAError, zlib.error)


class Relationship(NamedTuple):
    """A link from one part of an Office Open XML package to another.

    Attributes:
        id: The identifier that the source part uses for the link.
        type: The last segment of the type's URI, such as "header". Strict and Transitional files share it.
        target: The name of the target part.
    """

    id: str
    type: str
    target: str


def serialize_xml(root: Node) -> bytes:
    """Serialize the document of `root` as UTF-8, with an XML declaration.

    Args:
        root: The root element.

    Returns:
        The bytes of the document.
    """
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True)


def _normalize_part_name(name: str) -> str:
    """Part names ignore case and percent-encoding, and some Windows programs write backslashes."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()


class ZipPackage:
    """A ZIP container, held in memory, that can be written again with some parts replaced.

    Args:
        content: The bytes of the file.
        extension: The format's usual extension, such as ".docx", for error messages.

    Raises:
        ValueError: If the archive is damaged or encrypted, or unpacks to more than `MAX_UNPACKED_MB`.
    """

    def __init__(self, content: bytes, extension: str) -> None:
        self._extension = extension
        self._markup_byte_count = 0
        try:
            archive = ZipFile(BytesIO(content))
        except _ARCHIVE_ERRORS as error:
            raise self._create_format_error(str(error)) from error
        self._members = archive.infolist()
        self._comment = archive.comment
        if sum(member.file_size for member in self._members) > MAX_UNPACKED_MB * _BYTES_PER_MB:
            raise ValueError(f"unpacks to more than {MAX_UNPACKED_MB} MB")
        try:
            # Passing the declared size bounds the memory used for a member whose header understates it.
            self._contents = [archive.open(member).read(member.file_size + 1) for member in self._members]
        except _ARCHIVE_ERRORS as error:
            raise self._create_format_error(str(error)) from error
        self._indices = {_normalize_part_name(member.filename): index for index, member in enumerate(self._members)}

    def _create_format_error(self, cause: str) -> ValueError:
        return ValueError(f"is not a complete, unencrypted {self._extension} file: {cause}")

    def _get_index(self, name: str) -> int:
        if name not in self:
            raise self._create_format_error(f"the part {name!r} is missing")
        return self._indices[_normalize_part_name(name)]

    def __contains__(self, name: str) -> bool:
        return _normalize_part_name(name) in self._indices

    def get_member_name(self, name: str) -> str:
        """Return the archive's own spelling of the part `name`, or raise `ValueError` if it is missing.

        Args:
            name: The name of a part.

        Returns:
            The name of the ZIP member.
        """
        return self._members[self._get_index(name)].filename

    def read_part(self, name: str) -> bytes:
        """Return the content of the part `name`, or raise `ValueError` if it is missing.

        Args:
            name: The name of a part.

        Returns:
            The uncompressed bytes.
        """
        return self._contents[self._get_index(name)]

    def parse_part(self, name: str) -> Node:
        """Parse an XML part. External entities are never loaded.

        Args:
            name: The part's name.

        Returns:
            The root element of a new tree.

        Raises:
            ValueError: If the part is missing or malformed, or the parts parsed so far exceed `MAX_MARKUP_MB`.
        """
        content = self.read_part(name)
        self._markup_byte_count += len(content)
        if self._markup_byte_count > MAX_MARKUP_MB * _BYTES_PER_MB:
            raise ValueError(f"unpacks to more than {MAX_MARKUP_MB} MB of markup")
        parser = etree.XMLParser(resolve_entities="internal", no_network=True, load_dtd=False)
        try:
            return etree.fromstring(content, parser)
        except etree.XMLSyntaxError as error:
            raise self._create_format_error(f"{name!r}: {' '.join(str(error).split())}") from error

    def read_relationships(self, source: str = "") -> list[Relationship]:
        """Read the links from a part to other parts of an Office Open XML package.

        Args:
            source: The part's name, or "" for the package itself, whose "officeDocument" link is the main part.

        Returns:
            The links in file order, without those to external resources. A target may be missing from the package.
        """
        directory, file_name = posixpath.split(source)
        name = posixpath.join(directory, "_rels", f"{file_name}.rels")
        if name not in self:
            return []
        relationships = []
        for node in self.parse_part(name).iter("{*}Relationship"):
            if node.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", directory, node.get("Target", "").replace("\\", "/")))
                link_type = node.get("Type", "").rpartition("/")[2]
                relationships.append(Relationship(node.get("Id", ""), link_type, target.lstrip("/")))
        return relationships

    def list_parts(self) -> list[str]:
        """Return the names of all parts, in archive order."""
        return [member.filename for member in self._members]

    def serialize(self, replacements: Mapping[str, bytes]) -> bytes:
        """Write the package again, with the same member order and compression.

        Args:
            replacements: The new content of existing parts, by name.

        Returns:
            The bytes of the new file.
        """
        contents = list(self._contents)
        for name, content in replacements.items():
            contents[self._get_index(name)] = content
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            archive.comment = self._comment
            for member, content in zip(self._members, contents, strict=True):
                archive.writestr(copy(member), content)
        return file.getvalue()
