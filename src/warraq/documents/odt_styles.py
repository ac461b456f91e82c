"""Resolve and extend the styles of an OpenDocument text, which hold its language, direction and superscripts."""

from copy import deepcopy

from lxml import etree

from .zip_package import Node

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
STYLE_NAME = TEXT + "style-name"
PARAGRAPH_TAGS = (TEXT + "p", TEXT + "h")

_MAX_STYLE_DEPTH = 32
_DIRECTIONS = {"lr": "lr", "lr-tb": "lr", "rl": "rl", "rl-tb": "rl"}
_NO_LANGUAGE = (None, "none", "zxx")
# The elements that follow the automatic styles in a part.
_AFTER_AUTOMATIC_STYLES = (OFFICE + "body", OFFICE + "master-styles")


class StyleSheet:
    """The styles that one part of the file can refer to.

    Args:
        part: The root of content.xml or styles.xml. New styles are added to its automatic styles.
        shared_part: The root of styles.xml, or None if the file has none.
    """

    def __init__(self, part: Node, shared_part: Node | None) -> None:
        self._part = part
        self._styles: dict[tuple[str | None, str | None], Node] = {}
        self._derived_names: dict[tuple[str, str | None], str] = {}
        self._properties: dict[tuple[str, str | None, str], str | None] = {}
        self._page_mode = None
        containers = part.findall(OFFICE + "automatic-styles")
        if shared_part is not None:
            containers = shared_part.findall(OFFICE + "styles") + containers
            for layout in shared_part.iter(STYLE + "page-layout-properties"):
                self._page_mode = self._page_mode or layout.get(STYLE + "writing-mode")
        for container in containers:
            # A default style has no name.
            for style in container.iterchildren(STYLE + "style", STYLE + "default-style"):
                self._styles[style.get(STYLE + "family"), style.get(STYLE + "name")] = style

    def _get_style_property(self, family: str, style_name: str | None, name: str) -> str | None:
        """Look up a property in a style, then in its ancestors, then in its family's default style."""
        key = (family, style_name, name)
        if key not in self._properties:
            chain: list[Node] = []
            while style_name is not None and (family, style_name) in self._styles and len(chain) < _MAX_STYLE_DEPTH:
                chain.append(self._styles[family, style_name])
                style_name = chain[-1].get(STYLE + "parent-style-name")
            if (family, None) in self._styles:
                chain.append(self._styles[family, None])
            values = (properties.get(STYLE + name) for style in chain for properties in style.iterchildren("{*}*"))
            self._properties[key] = next(filter(None, values), None)
        return self._properties[key]

    def get_property(self, element: Node, name: str) -> str | None:
        """Resolve a formatting property.

        Args:
            element: A paragraph, or an element inside one.
            name: The property's name in the `style` namespace.

        Returns:
            The value that applies to text directly inside `element`, or None if no style sets it.
        """
        for node in (element, *element.iterancestors()):
            if node.tag in PARAGRAPH_TAGS:
                return self._get_style_property("paragraph", node.get(STYLE_NAME), name)
            if node.get(STYLE_NAME) and (value := self._get_style_property("text", node.get(STYLE_NAME), name)):
                return value
        return None

    def is_superscript(self, element: Node) -> bool:
        """Return whether the text directly inside `element` is off the baseline.

        Args:
            element: A text element.

        Returns:
            True if its style sets a raised or lowered `text-position`.
        """
        position = self.get_property(element, "text-position")
        return position is not None and not position.startswith(("0%", "0 "))

    def declares_other_language(self, element: Node) -> bool:
        """Return whether right-to-left text directly inside `element` is declared as a language other than Arabic.

        Args:
            element: A text element.

        Returns:
            True if its `language-complex` property names another language.
        """
        return self.get_property(element, "language-complex") not in (*_NO_LANGUAGE, "ar")

    def get_direction(self, paragraph: Node) -> str | None:
        """Return "lr" or "rl", as the style of `paragraph` or the page that it defers to states, or else None.

        Args:
            paragraph: A paragraph element.

        Returns:
            The direction, or None if none is declared.
        """
        mode = self.get_property(paragraph, "writing-mode")
        return _DIRECTIONS.get((self._page_mode if mode in (None, "page") else mode) or "")

    def _add_style(self, family: str, style: Node) -> str:
        number = len(self._styles)
        while (family, f"Converted{number}") in self._styles:
            number += 1
        name = f"Converted{number}"
        style.set(STYLE + "name", name)
        style.set(STYLE + "family", family)
        self._styles[family, name] = style

        container = self._part.find(OFFICE + "automatic-styles")
        if container is None:
            container = self._part.makeelement(OFFICE + "automatic-styles")
            index = next((index for index, node in enumerate(self._part) if node.tag in _AFTER_AUTOMATIC_STYLES), 0)
            self._part.insert(index, container)
        container.append(style)
        return name

    def get_arabic_text_style(self) -> str:
        """Return the name of a text style that sets only the language, and create it on first use."""
        key = ("text", None)
        if key not in self._derived_names:
            style = self._part.makeelement(STYLE + "style")
            language = {STYLE + "language-complex": "ar", STYLE + "country-complex": "SA"}
            etree.SubElement(style, STYLE + "text-properties", language)
            self._derived_names[key] = self._add_style("text", style)
        return self._derived_names[key]

    def get_paragraph_style(self, base_name: str | None, direction: str) -> str:
        """Return the name of a variant of the style `base_name` with this `direction`, and create it on first use.

        Args:
            base_name: The name of the paragraph's style, or None.
            direction: "lr" or "rl".

        Returns:
            The name of the derived style.
        """
        key = (direction, base_name)
        if key not in self._derived_names:
            base_style = self._styles.get(("paragraph", base_name))
            # An automatic style cannot be a parent, so it is copied.
            if base_style is not None and base_style.getparent().tag == OFFICE + "automatic-styles":
                style = deepcopy(base_style)
            else:
                parent = {STYLE + "parent-style-name": base_name} if base_name else {}
                style = self._part.makeelement(STYLE + "style", parent)
            properties = style.find(STYLE + "paragraph-properties")
            if properties is None:
                properties = style.makeelement(STYLE + "paragraph-properties")
                style.insert(0, properties)
            properties.set(STYLE + "writing-mode", f"{direction}-tb")
            self._derived_names[key] = self._add_style("paragraph", style)
        return self._derived_names[key]
