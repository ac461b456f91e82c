"""Write commas, semicolons and question marks in their Arabic forms, and find the pauses of a text."""

import re
from functools import lru_cache
from itertools import compress, count

from .text_windows import INVISIBLE, Window

_ARABIC_SIGNS = {",": "،", ";": "؛", "?": "؟"}
# A character reference and a separator within a number are matched whole, so that their signs stay.
_TOKEN = re.compile(r"&#?\w+;|[0-9],(?=[0-9])|[,;?]|[^\W\d_]")
_ARABIC_CHARACTER = re.compile("[\u0621-\u06d3\ufb50-\ufdff\ufe70-\ufefc]")
# Lacunae, the editor's signs of doubt and decimal points are not pauses.
_NON_PAUSE = re.compile(f"[{INVISIBLE}]|\\.(?:\\s?\\.)+|\\([?!؟]\\)|\\d[.,]\\d|\\n\\s*\\d+\\.")
_PAUSE = re.compile(r"[.,;:!?،؛؟۔]|\n\s*\n")


def has_arabic_script(text: str) -> bool:
    """Return whether `text` contains an Arabic letter or digit.

    Args:
        text: Text in any script.

    Returns:
        True if at least one character matches.
    """
    return _ARABIC_CHARACTER.search(text) is not None


@lru_cache(maxsize=1 << 10)
def convert_punctuation(gap: str, is_arabic_context: bool) -> str:
    """Replace the signs that follow Arabic text by their Arabic forms.

    Args:
        gap: The text between two words. It may contain words in any script, which set the context after them.
        is_arabic_context: Whether the start of `gap` is in an Arabic sentence.

    Returns:
        A string of the same length.
    """

    def convert_token(match: re.Match[str]) -> str:
        nonlocal is_arabic_context
        token = match.group()
        if token.isalpha():
            is_arabic_context = has_arabic_script(token)
        return _ARABIC_SIGNS.get(token, token) if is_arabic_context else token

    return _TOKEN.sub(convert_token, gap)


@lru_cache(maxsize=1 << 10)
def _is_pause(gap: str) -> bool:
    """Return whether `gap` has punctuation that ends a clause, or an empty line. A single line break is layout."""
    return _PAUSE.search(_NON_PAUSE.sub("", gap)) is not None


def find_pauses(window: Window, may_end_text: bool = True) -> list[int]:
    """Find the words before a pause.

    Args:
        window: A window.
        may_end_text: Whether a window that has no context after its last word is the end of a text.

    Returns:
        Indices into `window.words`.
    """
    indices = list(compress(count(), map(_is_pause, window.gaps)))
    if may_end_text and window.words and window.stop == len(window.words):
        indices.append(window.stop - 1)
    return indices
