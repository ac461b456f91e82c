"""Separate the running text from note markers and replaced readings, which touch its words but are not part of them."""

import re
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from .scripts import ARABIC_LETTER_RANGES, HEBREW_LETTER_RANGES
from .spans import SPACE, Role, SpanSequence, TextSpan

NOTE_MARKERS = "superscript note markers"

# The text on each side of a variant is read no further than the length of a word.
_MAX_CONTEXT_LENGTH = 40
_MAX_CONTEXT_GROUPS = 16

_LETTER = re.compile(f"[{HEBREW_LETTER_RANGES}{ARABIC_LETTER_RANGES}]")
_WORD_PART = re.compile(r"[^\s.,:;!?…،؛؟]*")
_FINAL_FORM_AT_END = re.compile("[ךםןףץة]['`׳’\u0300-\u036f\u0591-\u05c7\u064b-\u0652]*$")
_HEBREW_NUMERAL = '(?=[א-ת])(?:ט["״]?[וז]|[קרשת]?["״]?[יכלמנסעפצ]?["״]?[א-ט]?)'
_LETTER_MARKER = re.compile(rf"\s*[(\[]?({_HEBREW_NUMERAL}|[{ARABIC_LETTER_RANGES}])['׳]?[)\]]?\s*")
_SYMBOL_MARKER = re.compile(r"[(\[]?[\da-zA-Z*†‡,]+[)\]]?")
# These look like numerals, but are far more often an affix that the scribe added above the line.
_SUFFIXES = frozenset(["יה", "נא", "תה"])
_PREFIXES = frozenset(["ו", "و"])


class ResolvedSequence(NamedTuple):
    """A span sequence, divided by how its parts are read.

    Attributes:
        running_text: The main reading.
        variants: Deleted and alternative readings. One that is part of a word has the rest of it as read-only context.
        note_markers: Superscript letters that refer to notes, and are left unconverted.
    """

    running_text: SpanSequence
    variants: list[SpanSequence]
    note_markers: SpanSequence


class _Group(NamedTuple):
    role: Role
    spans: SpanSequence
    text: str


def _group_by_role(sequence: SpanSequence) -> list[_Group]:
    groups = []
    for role, grouped_spans in groupby(sequence, attrgetter("role")):
        spans = [span for span in grouped_spans if span.text]
        groups.append(_Group(role, spans, "".join([span.text for span in spans])))
    return groups


def _match_word_part(text: str) -> str:
    match = _WORD_PART.match(text, 0, _MAX_CONTEXT_LENGTH)
    return match.group() if match else ""


def _find_touching_text(groups: list[_Group], index: int) -> tuple[str, str]:
    """Return the parts of a word that directly precede and follow `groups[index]`, without other revisions."""
    ignored_roles = (Role.VARIANT, Role.INSERTED) if groups[index].role is Role.VARIANT else ()
    preceding = groups[max(index - _MAX_CONTEXT_GROUPS, 0) : index]
    following = groups[index + 1 : index + 1 + _MAX_CONTEXT_GROUPS]
    before = "".join(group.text[-_MAX_CONTEXT_LENGTH:] for group in preceding if group.role not in ignored_roles)
    after = "".join(group.text[:_MAX_CONTEXT_LENGTH] for group in following if group.role not in ignored_roles)
    return _match_word_part(before[::-1])[::-1], _match_word_part(after)


def _ends_word(text: str) -> bool:
    return _FINAL_FORM_AT_END.search(text[-_MAX_CONTEXT_LENGTH:]) is not None


def _add_word_context(groups: list[_Group], index: int) -> SpanSequence:
    variant = groups[index]
    prefix, suffix = _find_touching_text(groups, index)
    sequence = list(variant.spans)
    if _LETTER.search(prefix) and not _ends_word(prefix) and not variant.text[0].isspace():
        sequence.insert(0, TextSpan(prefix))
    if _LETTER.search(suffix) and not _ends_word(variant.text) and not variant.text[-1].isspace():
        sequence.append(TextSpan(suffix))
    return sequence


def _extract_variants(sequence: SpanSequence) -> tuple[SpanSequence, list[SpanSequence]]:
    groups = _group_by_role(sequence)
    for index, group in enumerate(groups):
        neighbors = groups[max(index - 1, 0) : index + 2]
        if group.role is Role.DELETED and any(neighbor.role is Role.INSERTED for neighbor in neighbors):
            groups[index] = group._replace(role=Role.VARIANT)

    running_text: SpanSequence = []
    variants = []
    for index, group in enumerate(groups):
        if group.role is not Role.VARIANT:
            running_text += group.spans
        elif group.text:
            variants.append(_add_word_context(groups, index))
    return running_text, variants


def _is_note_marker(text: str, has_prefix: bool, has_suffix: bool) -> bool:
    """Letters inside a word belong to it, so a letter is a marker only at a word's edge."""
    if has_prefix and has_suffix:
        return _SYMBOL_MARKER.fullmatch(text) is not None
    match = _LETTER_MARKER.fullmatch(text)
    if match is None:
        return False
    return not (has_prefix and match.group(1) in _SUFFIXES) and not (has_suffix and match.group(1) in _PREFIXES)


def _extract_note_markers(sequence: SpanSequence) -> tuple[SpanSequence, SpanSequence]:
    groups = _group_by_role(sequence)
    running_text: SpanSequence = []
    note_markers: SpanSequence = []
    for index, group in enumerate(groups):
        if group.role is not Role.SUPERSCRIPT:
            running_text += group.spans
            continue
        before, after = _find_touching_text(groups, index)
        follows_whole_word = _ends_word(before)
        has_prefix = bool(_LETTER.search(before)) and not follows_whole_word
        has_suffix = bool(_LETTER.search(after))
        if _is_note_marker(group.text, has_prefix, has_suffix):
            note_markers += group.spans
            if group.text != group.text.strip() or (follows_whole_word and has_suffix):
                running_text.append(SPACE)
        elif follows_whole_word and _LETTER.match(group.text):
            running_text += [SPACE, *group.spans]
        else:
            running_text += group.spans
    return running_text, note_markers


def resolve_roles(sequence: SpanSequence) -> ResolvedSequence:
    """Divide a sequence by the roles of its spans.

    Args:
        sequence: Spans in document order. An empty span separates two adjacent variants.

    Returns:
        The running text, the variants and the note markers, without empty spans.
    """
    running_text, variants = _extract_variants(sequence)
    running_text, note_markers = _extract_note_markers(running_text)
    return ResolvedSequence(running_text, variants, note_markers)


def nest_role(outer_role: Role, inner_role: Role) -> Role:
    """Return the role of text that has `inner_role` inside markup that has `outer_role`.

    Args:
        outer_role: The role of the enclosing markup.
        inner_role: The role of the enclosed markup.

    Returns:
        One of the two roles.
    """
    if inner_role is Role.TEXT or outer_role in (Role.DELETED, Role.VARIANT):
        return outer_role
    return inner_role
