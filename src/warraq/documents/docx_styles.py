"""Resolve the formatting that a Word file's runs and paragraphs have directly or inherit from their styles."""

from lxml import etree

from .zip_package import Node

FALSE_VALUES = ("0", "false", "off")
_MAX_STYLE_DEPTH = 32
# LibreOffice can write a superscript as a raised position. A smaller shift only adjusts the baseline.
_MIN_RAISED_HALF_POINTS = 4


def qualify_name(node: Node, name: str) -> str:
    """Return `name` in the namespace of `node`, which differs between Strict and Transitional files.

    Args:
        node: An element of a Word part.
        name: A local name.

    Returns:
        The name in the form "{namespace}name".
    """
    return etree.QName(etree.QName(node).namespace, name).text


def get_value(node: Node | None) -> str | None:
    """Return the `val` attribute of the property `node`, or None if either is missing.

    Args:
        node: A property element, or None.

    Returns:
        The attribute's value, or None.
    """
    return None if node is None else node.get(qualify_name(node, "val"))


class WordStyles:
    """The style definitions of a Word file.

    Args:
        root: The root of the styles part, or None if the file has none.
    """

    def __init__(self, root: Node | None) -> None:
        self._styles: dict[str, Node] = {}
        self._properties: dict[tuple[str | None, str], Node | None] = {}
        self._default_paragraph_style = None
        self._paragraph_defaults = None if root is None else root.find("{*}docDefaults/{*}pPrDefault")
        for style in [] if root is None else root.iter("{*}style"):
            style_id = style.get(qualify_name(style, "styleId"), "")
            self._styles[style_id] = style
            is_default = style.get(qualify_name(style, "default"), "0") not in FALSE_VALUES
            if is_default and style.get(qualify_name(style, "type")) == "paragraph":
                self._default_paragraph_style = style_id

    def _find_property(self, element: Node, style_id: str | None, path: str) -> Node | None:
        """Look for the property at `path` in `element`, then in the style `style_id` and its ancestors."""
        if (direct_property := element.find(path)) is not None:
            return direct_property
        key = (style_id, path)
        if key not in self._properties:
            self._properties[key] = None
            for _ in range(_MAX_STYLE_DEPTH):
                if style_id is None or style_id not in self._styles or self._properties[key] is not None:
                    break
                self._properties[key] = self._styles[style_id].find(path)
                style_id = get_value(self._styles[style_id].find("{*}basedOn"))
        return self._properties[key]

    def is_superscript(self, run: Node) -> bool:
        """Return whether the text of `run` is off the baseline.

        Args:
            run: A `w:r` element.

        Returns:
            True if its properties or its style raise or lower it.
        """
        style_id = get_value(run.find("{*}rPr/{*}rStyle"))
        alignment = get_value(self._find_property(run, style_id, "{*}rPr/{*}vertAlign"))
        position = get_value(self._find_property(run, style_id, "{*}rPr/{*}position")) or ""
        is_raised = position.isdecimal() and float(position) >= _MIN_RAISED_HALF_POINTS
        return is_raised or alignment not in (None, "baseline")

    def is_right_to_left(self, paragraph: Node) -> bool:
        """Return whether `paragraph` is laid out from the right.

        Args:
            paragraph: A `w:p` element.

        Returns:
            True if its properties or its style declare it.
        """
        style_id = get_value(paragraph.find("{*}pPr/{*}pStyle")) or self._default_paragraph_style
        direction = self._find_property(paragraph, style_id, "{*}pPr/{*}bidi")
        if direction is None and self._paragraph_defaults is not None:
            direction = self._paragraph_defaults.find("{*}pPr/{*}bidi")
        return direction is not None and get_value(direction) not in FALSE_VALUES
