"""The training labels that a vocalised word gives."""

from functools import lru_cache
from typing import NamedTuple

from .text_arabic import (
    FATHA,
    KASRA,
    SHADDA_BIT,
    SUKUN,
    VOWEL_BITS,
    Spelling,
    get_arabic_article_length,
    is_fully_vocalised,
    normalize_arabic_word,
    parse_arabic_word,
)
from .text_letters import ALIF, LAM
from .text_styles import FULL, QAMUS

# In place of a mark class: the letter has no label.
UNLABELLED = 255
_ALIF_WITH_HAMZA_BELOW = "\N{ARABIC LETTER ALEF WITH HAMZA BELOW}"


class LabelledWord(NamedTuple):
    """A vocalised word, as training reads it.

    Attributes:
        bare: Its letters, without marks.
        marks: The mark class of each letter.
        labels: The same, with `UNLABELLED` where a bare letter may only lack its mark.
    """

    bare: Spelling
    marks: bytes
    labels: bytes


def regularize_spelling(word: str, style: str) -> Spelling:
    """Add the predictable marks that editions omit, and remove those that `style` does not write.

    Args:
        word: A vocalised word as typed.
        style: The vocalisation convention.

    Returns:
        Its letters, and the mark class of each.
    """
    letters, typed_marks = normalize_arabic_word(word)
    marks = bytearray(typed_marks)
    article_length = get_arabic_article_length(letters)
    for index, letter in enumerate(letters):
        next_letter = letters[index + 1 : index + 2]
        if letter == ALIF:
            marks[index] = 0
        elif letter == _ALIF_WITH_HAMZA_BELOW and marks[index] in (0, KASRA):
            marks[index] = KASRA if index or style == FULL else 0
        elif letter == LAM and not marks[index] & VOWEL_BITS and any(typed_marks):
            if index + 1 == article_length:
                if marks[index + 1] and not marks[index + 1] & SHADDA_BIT and next_letter != LAM:
                    marks[index] = marks[index] or SUKUN
            elif next_letter == ALIF:
                marks[index] |= FATHA
    return Spelling(letters, bytes(marks))


@lru_cache(maxsize=1 << 19)
def label_word(word: str, style: str, marked_only: bool) -> LabelledWord:
    """Label a word. In one that is partly vocalised, a bare letter has no label, except in the Qāmūs's style.

    Args:
        word: A vocalised word as typed.
        style: The vocalisation convention.
        marked_only: Leave bare letters without a label even in a fully vocalised word.

    Returns:
        The word's letters, marks and labels.
    """
    spelling = parse_arabic_word(word) if style == QAMUS else regularize_spelling(word, style)
    letters, marks = spelling
    is_complete = style == QAMUS or (is_fully_vocalised(spelling) and not marked_only)
    labels = marks if is_complete else bytes(mark if mark & VOWEL_BITS else UNLABELLED for mark in marks)
    return LabelledWord(Spelling(letters, bytes(len(letters))), marks, labels)
