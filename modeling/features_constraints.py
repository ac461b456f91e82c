"""The mark classes that each letter may take. Decoding chooses only among these, so it writes no impossible word.

A set of classes is a uint16 with one bit for each class.
"""

import numpy as np

from .text_arabic import (
    DAMMATAN,
    FATHATAN,
    KASRA,
    KASRATAN,
    MARK_CLASSES,
    SHADDA_BIT,
    SUKUN,
    VOWEL_BITS,
    Spelling,
    get_required_vowel_mask,
    get_writable_mask,
    is_fully_vocalised,
    normalize_arabic_word,
)
from .text_letters import ALIF, ARABIC_BLOCK_END
from .utils_arrays import Array, compute_lengths, compute_offsets, expand_spans, factorize

_CLASSES = np.arange(len(MARK_CLASSES))
_VOWELS = _CLASSES & VOWEL_BITS
_HAS_SHADDA = _CLASSES >= SHADDA_BIT


def _pack_classes(is_member: Array) -> np.uint16:
    return np.uint16((is_member << _CLASSES).sum())


def _pack_with_unmarked(*classes: int) -> np.uint16:
    return _pack_classes(np.isin(_CLASSES, (0, *classes)))


def _build_letter_table(default: int | np.uint16, sets_by_letters: dict[str, np.uint16]) -> Array:
    """Return a set of classes for each code point."""
    table = np.full(ARABIC_BLOCK_END, default, np.uint16)
    for letters, classes in sets_by_letters.items():
        table[list(map(ord, letters))] = classes
    return table


def _pack_compatible_classes(typed_class: int) -> np.uint16:
    """Return the classes that contain the marks of `typed_class`."""
    typed_vowel = typed_class & VOWEL_BITS
    keeps_vowel = (typed_vowel == 0) | (typed_vowel == _VOWELS)
    keeps_shadda = _HAS_SHADDA | (typed_class < SHADDA_BIT)
    return _pack_classes(keeps_vowel & keeps_shadda)


_WITH_TANWIN = _pack_classes(_VOWELS >= FATHATAN)
_WITH_VOWEL = _pack_classes(_VOWELS > 0)
_WITHOUT_SUKUN = _pack_classes(_VOWELS != SUKUN)
_WITHOUT_SHADDA = _pack_classes(~_HAS_SHADDA)
_WITHOUT_LONE_SHADDA = _pack_classes(_CLASSES != SHADDA_BIT)
_COMPATIBLE_CLASSES = np.array([_pack_compatible_classes(typed_class) for typed_class in range(len(MARK_CLASSES))])
# A bare alif may stand for one with hamza, and a dotless ya for a dotted one, so both can take vowels.
_CLASSES_BY_LETTER = _build_letter_table(
    _pack_classes(_CLASSES != SHADDA_BIT + SUKUN),
    {
        "اءة": _WITHOUT_SHADDA,
        "إ": _pack_with_unmarked(KASRA, KASRATAN),
        "آ": _pack_with_unmarked(),
    },
)
# The tanwin that can precede each silent final letter.
_TANWIN_BY_FINAL_LETTER = _build_letter_table(
    0,
    {
        "اىي": _pack_classes(_VOWELS == FATHATAN),
        "و": _pack_with_unmarked(DAMMATAN, KASRATAN),
    },
)


def _remove_alif_shaddas(spelling: Spelling) -> Spelling:
    """A shadda that was typed on an alif never gets a vowel, so it must not make a word incomplete."""
    if SHADDA_BIT not in spelling.marks:
        return spelling
    pairs = zip(spelling.letters, spelling.marks, strict=True)
    return spelling._replace(marks=bytes(marks & VOWEL_BITS if letter == ALIF else marks for letter, marks in pairs))


def compute_allowed_marks(words: list[str], partial: bool) -> Array:
    """Find the mark classes that each letter's identity, position and typed marks allow.

    Args:
        words: Running words, as typed.
        partial: Let any letter stay unmarked, as in the Qāmūs.

    Returns:
        A boolean mask, [letters of all words, mark classes].
    """
    distinct_words, word_indices = factorize(words)
    spellings = list(map(normalize_arabic_word, distinct_words))
    code_points = np.frombuffer("".join([spelling.letters for spelling in spellings]).encode("utf-32-le"), "<u4")
    typed_classes = np.frombuffer(b"".join([spelling.marks for spelling in spellings]), np.uint8)
    lengths = compute_lengths([spelling.marks for spelling in spellings])
    first_letters = compute_offsets(lengths)
    last_letters = first_letters + lengths - 1

    allowed = _CLASSES_BY_LETTER.take(code_points, mode="clip")
    # No word begins with sukun, except ibn without its alif.
    allowed[first_letters[[spelling.letters != "بن" for spelling in spellings]]] &= _WITHOUT_SUKUN
    allowed[first_letters] &= _WITHOUT_SHADDA
    allowed_tanwin = np.zeros(len(allowed), np.uint16)
    allowed_tanwin[last_letters - 1] = _TANWIN_BY_FINAL_LETTER.take(code_points[last_letters], mode="clip")
    allowed_tanwin[last_letters] = _WITH_TANWIN
    allowed &= allowed_tanwin | ~_WITH_TANWIN
    allowed &= _COMPATIBLE_CLASSES[typed_classes]

    is_unchanged = np.zeros(len(spellings), bool)
    if not partial:
        masks = [get_required_vowel_mask(spelling.letters) for spelling in spellings]
        requires_vowel = np.frombuffer(b"".join(masks), bool)
        allowed &= np.where(requires_vowel, _WITH_VOWEL, _WITHOUT_LONE_SHADDA)
        is_only_alifs = np.add.reduceat(code_points == ord(ALIF), first_letters) == lengths
        is_unchanged = (np.add.reduceat(requires_vowel, first_letters) == 0) & ((lengths == 1) | is_only_alifs)
    # A fully vocalised word keeps its writer's marks, so a second run changes nothing.
    for index in np.maximum.reduceat(typed_classes, first_letters).nonzero()[0].tolist():
        spelling = _remove_alif_shaddas(spellings[index])
        is_unchanged[index] = is_fully_vocalised(spelling, get_writable_mask(distinct_words[index]))
    # Typed marks also stay where the rules above exclude them.
    allowed = np.where(is_unchanged.repeat(lengths) | (allowed == 0), np.uint16(1) << typed_classes, allowed)

    running = allowed[expand_spans(first_letters[word_indices], lengths[word_indices])]
    bits = np.unpackbits(running.astype("<u2").view(np.uint8), bitorder="little")
    return bits.reshape(-1, len(MARK_CLASSES)).view(bool)
