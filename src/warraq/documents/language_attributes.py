"""Update the attributes that state the language, script or direction of text whose script has changed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .elements import Element
from .html_tree import CODE_ELEMENTS
from .scripts import (
    count_letters,
    has_arabic_letter,
    has_hebrew_letter,
    is_hebrew_or_aramaic,
    is_judeo_arabic,
    is_romanized,
)
from .spans import Replacement, SpanResult

_ARABIC_TAG = re.compile(r"(?:ar|ara|arb|arabic)\b(?!-hebr)|\w+-arab\b", re.IGNORECASE)
_LEFT_TO_RIGHT = re.compile(r"\A\s*ltr\s*\Z", re.IGNORECASE)
_CSS_LEFT_TO_RIGHT = re.compile(r"(?<![\w-])(direction\s*:\s*)ltr\b", re.IGNORECASE)


class AttributeRule(NamedTuple):
    """An attribute that describes the text of an element and its descendants.

    Attributes:
        name: The attribute's name.
        get_new_value: Maps a value to the one for the converted text, or to itself if it is already true.
        can_add: Whether any element may have the attribute, so that it can be overridden on a descendant.
    """

    name: str
    get_new_value: Callable[[str], str]
    can_add: bool = False


def get_arabic_language_tag(value: str) -> str:
    """Return the language tag that replaces `value` on Arabic text.

    Args:
        value: A language tag.

    Returns:
        The tag `ar`, or `value` if it is empty or already Arabic.
    """
    return value if not value or _ARABIC_TAG.match(value) else "ar"


def get_arabic_direction(value: str) -> str:
    """Return the direction that replaces `value` on Arabic text.

    Args:
        value: An attribute's value.

    Returns:
        The value with left-to-right replaced by `rtl`.
    """
    return _LEFT_TO_RIGHT.sub("rtl", value)


def _get_romanized_language_tag(value: str) -> str:
    is_outdated = _ARABIC_TAG.match(value) or is_judeo_arabic(value) or is_hebrew_or_aramaic(value)
    return "ar-Latn" if is_outdated else value


MARKUP_ATTRIBUTES = (
    AttributeRule("lang", get_arabic_language_tag, can_add=True),
    AttributeRule("xml:lang", get_arabic_language_tag, can_add=True),
    AttributeRule("dir", get_arabic_direction, can_add=True),
    AttributeRule("style", lambda value: _CSS_LEFT_TO_RIGHT.sub(r"\1rtl", value)),
)
_ROMANIZATION_ATTRIBUTES = (
    AttributeRule("lang", _get_romanized_language_tag, can_add=True),
    AttributeRule("xml:lang", _get_romanized_language_tag, can_add=True),
    AttributeRule("dir", lambda value: "ltr" if value.lower() == "rtl" else value, can_add=True),
)


@dataclass(slots=True)
class _TextProfile:
    """The letters, after conversion, of the text that one value of an attribute applies to.

    The counts are of the script that the conversion reads, of the script that it writes, and of all others.
    """

    source: int = 0
    target: int = 0
    other: int = 0
    is_converted: bool = False
    has_foreign_block: bool = False

    def add_text(self, text: str, is_romanization: bool, sign: int = 1) -> None:
        counts = count_letters(text)
        if is_romanization:
            self.source += sign * (counts.hebrew + counts.arabic)
            self.target += sign * counts.other
        else:
            self.source += sign * counts.hebrew
            self.target += sign * counts.arabic
            self.other += sign * counts.other

    def add_profile(self, profile: "_TextProfile", is_block: bool) -> None:
        self.source += profile.source
        self.target += profile.target
        self.other += profile.other
        self.is_converted |= profile.is_converted
        self.has_foreign_block |= profile.has_foreign_block or (
            is_block and (profile.is_unconverted or profile.is_other_script)
        )

    @property
    def is_unconverted(self) -> bool:
        return not self.is_converted and self.source > self.target

    @property
    def is_other_script(self) -> bool:
        return self.other > self.source + self.target


def _profile_direct_text(
    elements: list[Element], changes: list[SpanResult], is_romanization: bool
) -> dict[Element, _TextProfile]:
    profiles: dict[Element, _TextProfile] = defaultdict(_TextProfile)
    for element in elements:
        if element.name not in CODE_ELEMENTS:
            profiles[element].add_text("".join([span.text for span in element.get_spans()]), is_romanization)
    for span, text in changes:
        profile = profiles[span.node]
        source_count = profile.source
        profile.add_text(span.text, is_romanization, sign=-1)
        profile.add_text(text, is_romanization)
        profile.is_converted |= profile.source < source_count
    return profiles


def _should_relabel(value: str, profile: _TextProfile) -> bool:
    """Decide whether an element is relabelled as a whole. If not, its children are considered one by one."""
    if not profile.is_converted:
        return False
    if is_hebrew_or_aramaic(value) or is_judeo_arabic(value):
        return not profile.has_foreign_block or profile.target > profile.source
    return not profile.has_foreign_block and not profile.is_other_script


def _update_attribute(
    source: str, elements: list[Element], direct_profiles: dict[Element, _TextProfile], rule: AttributeRule
) -> Iterator[Replacement]:
    old_values: dict[Element | None, str] = {None: ""}
    for element in elements:
        old_values[element] = element.attributes.get(rule.name, old_values[element.parent])

    profiles: dict[Element | None, _TextProfile] = defaultdict(_TextProfile)
    for element in reversed(elements):
        profiles[element].add_profile(direct_profiles[element], is_block=False)
        # A descendant with another value is outside the scope of this one.
        if not rule.can_add or old_values[element] == old_values[element.parent]:
            profiles[element.parent].add_profile(profiles[element], element.is_block)

    new_values: dict[Element | None, str] = {None: ""}
    for element in elements:
        old_value = old_values[element]
        current_value = element.attributes.get(rule.name, new_values[element.parent])
        new_value = current_value
        if rule.can_add or rule.name in element.attributes:
            if _should_relabel(old_value, profiles[element]):
                new_value = rule.get_new_value(old_value)
            elif element.is_block and profiles[element].is_unconverted:
                new_value = old_value
        replacements = element.set_attribute(source, rule.name, new_value) if new_value != current_value else []
        new_values[element] = new_value if replacements else current_value
        yield from replacements


def update_language_attributes(
    source: str, root: Element, changes: list[SpanResult], rules: Sequence[AttributeRule]
) -> list[Replacement]:
    """Build the edits that keep language and direction attributes true after transliteration or romanization.

    An attribute changes where it stands if its text is converted, and a block that is not then receives the
    old value. If the attribute mainly describes other text, the converted elements receive the new value instead.

    Args:
        source: The text that the tree was parsed from.
        root: The tree's root.
        changes: The changed spans with their new text.
        rules: The attributes to update after transliteration.

    Returns:
        The edits to `source`. There are none for text whose language and direction the markup does not state.
    """
    new_text = "".join([text for _, text in changes])
    is_romanization = is_romanized("".join([span.text for span, _ in changes]), new_text)
    if is_romanization:
        rules = _ROMANIZATION_ATTRIBUTES
    elif not has_arabic_letter(new_text) or not any(has_hebrew_letter(span.text) for span, _ in changes):
        return []
    elements = list(root.iter_elements())
    stale_rules = []
    for rule in rules:
        values = {element.attributes[rule.name] for element in elements if rule.name in element.attributes}
        if any(rule.get_new_value(value) != value for value in values):
            stale_rules.append(rule)
    if not stale_rules:
        return []
    profiles = _profile_direct_text(elements, changes, is_romanization)
    return [edit for rule in stale_rules for edit in _update_attribute(source, elements, profiles, rule)]
