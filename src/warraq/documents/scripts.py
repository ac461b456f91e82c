"""Identify the writing systems of a text, and the languages that markup declares for it."""

import re
import unicodedata
from typing import NamedTuple

HEBREW_LETTER_RANGES = "\u05d0-\u05f2\ufb1d-\ufb4f"
ARABIC_LETTER_RANGES = "\u0621-\u064a\u066e-\u06d3\ufb50-\ufdfb\ufe70-\ufefc"

_HEBREW_LETTER = re.compile(f"[{HEBREW_LETTER_RANGES}]")
_ARABIC_LETTER = re.compile(f"[{ARABIC_LETTER_RANGES}]")
_OTHER_LETTER = re.compile(f"[^\\W\\d_{HEBREW_LETTER_RANGES}{ARABIC_LETTER_RANGES}]")
_ARABIC_BLOCKS = "\u0600-\u06ff\u0750-\u077f\ufb50-\ufdff\ufe70-\ufefc"
# Arabic with the spaces and punctuation around it, or a run of anything else. An opening bracket goes with the text
# that it encloses, or it would be mirrored unlike its closing bracket.
_SCRIPT_RUN = re.compile(rf"[\W\d]*[{_ARABIC_BLOCKS}][{_ARABIC_BLOCKS}\W\d]*(?:\Z|(?<![(\[{{]))|[^{_ARABIC_BLOCKS}]+")

_HEBREW_OR_ARAMAIC_TAG = re.compile(r"(?:arc|hbo|he|heb|hebrew|iw|jpa|tmr)\b", re.IGNORECASE)
# Judeo-Arabic, its regional varieties, and Arabic in Hebrew script.
_JUDEO_ARABIC_TAG = re.compile(r"(?:jrb|aju|ajt|jye|yhd|yud|judeo-arabic|ara?-hebr)\b", re.IGNORECASE)


class LetterCounts(NamedTuple):
    """The number of letters of a text in each script."""

    hebrew: int
    arabic: int
    other: int


def count_letters(text: str) -> LetterCounts:
    """Count the letters of `text` by script.

    Args:
        text: Text in any script.

    Returns:
        The numbers of Hebrew, Arabic and other letters.
    """
    return LetterCounts(*(len(pattern.findall(text)) for pattern in (_HEBREW_LETTER, _ARABIC_LETTER, _OTHER_LETTER)))


def has_arabic_letter(text: str) -> bool:
    """Return whether `text` contains a letter in Arabic script.

    Args:
        text: Text in any script.

    Returns:
        True if at least one character matches.
    """
    return _ARABIC_LETTER.search(text) is not None


def has_hebrew_letter(text: str) -> bool:
    """Return whether `text` contains a letter in Hebrew script.

    Args:
        text: Text in any script.

    Returns:
        True if at least one character matches.
    """
    return _HEBREW_LETTER.search(text) is not None


def is_romanized(source: str, result: str) -> bool:
    """Return whether `result` has other letters in place of the Hebrew or Arabic letters of `source`.

    Args:
        source: The text before conversion.
        result: The text after conversion.

    Returns:
        True if `result` has no Arabic letter, and more letters of other scripts than `source`.
    """
    if has_arabic_letter(result):
        return False
    return len(_OTHER_LETTER.findall(result)) > len(_OTHER_LETTER.findall(source))


def split_script_runs(text: str) -> list[str]:
    """Split `text` into runs of Arabic script, with adjacent spaces and punctuation, and runs of anything else.

    Args:
        text: Text in any script.

    Returns:
        The runs, in order.
    """
    return _SCRIPT_RUN.findall(text)


def starts_right_to_left(text: str) -> bool:
    """Return whether the first strongly directional character of `text` is right-to-left.

    Args:
        text: Text in any script.

    Returns:
        True for the bidirectional classes R and AL.
    """
    for character in text:
        direction = unicodedata.bidirectional(character)
        if direction in ("L", "R", "AL"):
            return direction != "L"
    return False


def is_hebrew_or_aramaic(language_tag: str) -> bool:
    """Return whether `language_tag` names Hebrew or Aramaic.

    Args:
        language_tag: The value of `lang` or `xml:lang`.

    Returns:
        True if the tag matches.
    """
    return _HEBREW_OR_ARAMAIC_TAG.match(language_tag) is not None


def is_judeo_arabic(language_tag: str) -> bool:
    """Return whether `language_tag` names Judeo-Arabic.

    Args:
        language_tag: The value of `lang` or `xml:lang`.

    Returns:
        True if the tag matches.
    """
    return _JUDEO_ARABIC_TAG.match(language_tag) is not None
