"""The `numerals` option: decide which words of a window are numbers."""

import re
from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from itertools import compress, count

from .decoding_languages import HEBREW
from .text_abbreviations import NUMERAL
from .text_letters import FINAL_FORMS, strip_dot_marks
from .text_numerals import (
    COUNTED_WORDS,
    COUNTING_WORDS,
    HEADING_WORDS,
    NUMERAL_HOMOGRAPHS,
    YEAR_WORDS,
    Numeral,
    parse_numeral,
)
from .text_windows import BRACKETS, INVISIBLE, Window

_BRACKET = re.compile(f"[{BRACKETS}]")
_SPACE = re.compile(f"[\\s{INVISIBLE}]+")
_SENTENCE_START = re.compile(r"[.:]\s*$|\n\s*\n")
# Titles and blessings that are spelled like numerals: Mar, and "may his end be good".
_ABBREVIATIONS = frozenset(("מ", "סט"))
# Every sign is on a letter that takes a dot, and some letter has none: an Arabic word, such as מד'.
_DOTTED_WORD = re.compile("(?=.*[א-ת](?!'))(?:[גדהטכצת]'|[א-ת])+")
_DIVINE_NAME = re.compile("[ובל]?[הד]'")
_HEBREW_YEAR_WORDS = {"שנת": "سنة", "בשנת": "بسنة", "לשנת": "لسنة"}
_FINAL_LETTERS = tuple(FINAL_FORMS.values())


@lru_cache(maxsize=1 << 16)
def _is_candidate(spelling: str) -> bool:
    return parse_numeral(spelling, follows_year_word=True) is not None


def _is_heading(window: Window, spellings: Sequence[str], index: int) -> bool:
    """Return whether the word before `index` is a word for "chapter" that opens a paragraph or a sentence."""
    if index == 0 or spellings[index - 1] not in HEADING_WORDS:
        return False
    return index == 1 or _SENTENCE_START.search(window.gaps[index - 2]) is not None


def _is_unmarked_number(numeral: Numeral, word: str, spelling: str, following: str, is_heading: bool) -> bool:
    """Decide on a word without a numeral's sign, given that a counting or counted word is next to it."""
    if word.endswith(_FINAL_LETTERS):
        return False
    if numeral.has_prefix:
        return spelling.startswith(("אל", "ואל")) and following in COUNTED_WORDS
    return is_heading or spelling not in NUMERAL_HOMOGRAPHS


def find_numerals(
    window: Window,
    spellings: Sequence[str],
    languages: Sequence[str],
    get_kind: Callable[[int], str],
    quoted_indices: Container[int],
) -> dict[int, str]:
    """Find the letter numerals that their signs or their neighbours distinguish from words and abbreviations.

    Args:
        window: A window.
        spellings: Its normalized words.
        languages: The language of each word.
        get_kind: Returns the kind of the word at an index.
        quoted_indices: The words of Bible quotations, which are never numerals.

    Returns:
        By index, the digits of each numeral, and the Arabic for a Hebrew "year" before one.
    """
    numerals = {}
    for index in compress(count(), map(_is_candidate, spellings)):
        previous = spellings[index - 1] if index and _SPACE.fullmatch(window.gaps[index - 1]) else ""
        following = spellings[index + 1] if index + 1 < len(spellings) and _SPACE.fullmatch(window.gaps[index]) else ""
        previous, following = strip_dot_marks(previous), strip_dot_marks(following)
        has_context = previous in COUNTING_WORDS or following in COUNTED_WORDS
        spelling = spellings[index]
        if spelling.isalpha() and not has_context and get_kind(index) != NUMERAL:
            continue
        numeral = parse_numeral(spelling, previous in YEAR_WORDS)
        # Digits cannot show which letters an editor restored.
        if not numeral or index in quoted_indices or _BRACKET.search(window.words[index]):
            continue

        is_among_hebrew = languages[max(index - 1, 0) : index + 2].count(HEBREW) - (languages[index] == HEBREW) == 2
        if get_kind(index) == NUMERAL and not is_among_hebrew and strip_dot_marks(spelling) not in _ABBREVIATIONS:
            is_number = True
        elif not numeral.is_marked:
            is_heading = _is_heading(window, spellings, index)
            is_number = has_context and _is_unmarked_number(
                numeral, window.words[index], spelling, following, is_heading
            )
        else:
            is_number = _is_marked_number(numeral, spelling, has_context, is_among_hebrew)
        if is_number:
            numerals[index] = numeral.text
            if previous in _HEBREW_YEAR_WORDS and not is_among_hebrew:
                numerals[index - 1] = _HEBREW_YEAR_WORDS[previous]
    return numerals


def _is_marked_number(numeral: Numeral, spelling: str, has_context: bool, is_among_hebrew: bool) -> bool:
    """Decide on a word with a geresh or gershayim that `classify_word` does not take for a numeral."""
    if (_DOTTED_WORD.fullmatch(spelling) and (numeral.has_prefix or not has_context)) or (
        is_among_hebrew and _DIVINE_NAME.fullmatch(spelling)
    ):
        return False
    has_article = numeral.has_prefix and spelling.startswith(("אל", "ואל", "באל"))
    return has_context or ((numeral.is_year or has_article) and not is_among_hebrew)
