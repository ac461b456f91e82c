"""Segment an article that a space, a hyphen or a line break separates from its noun."""

import re

from .text_letters import PLAIN_LETTERS
from .text_windows import BRACKETS, INVISIBLE

# The article with the particles that may precede it.
HEBREW_SCRIPT_ARTICLES = frozenset(
    conjunction + article for conjunction in ("", "ו", "פ") for article in ("אל", "באל", "כאל", "לאל", "לל")
)
ARABIC_SCRIPT_ARTICLES = frozenset(
    article.translate(str.maketrans(PLAIN_LETTERS)) for article in HEBREW_SCRIPT_ARTICLES
)

_HYPHENS = "\\-\N{HEBREW PUNCTUATION MAQAF}"
_LAYOUT = f"[{_HYPHENS}{BRACKETS}{INVISIBLE}]"
_SPACE = f"(?:\\s|{_LAYOUT})"
# A line may open with its number, which stands in parentheses where lines are run together.
_ARTICLE_GAP = re.compile(f"(?:{_SPACE}{{0,80}}[\\n(]{_SPACE}{{0,80}}+\\d{{1,4}}[.]?)?{_SPACE}{{1,160}}+")
_INNER_GAP = re.compile(f"({_LAYOUT}*[\\s{_HYPHENS}](?:[\\d.]|{_SPACE})*)")
_BRACKET = re.compile(f"[{BRACKETS}]")
_HYPHEN = re.compile(f"[{_HYPHENS}]")


def is_article_gap(gap: str) -> bool:
    """Return whether `gap` holds only layout, and so may stand between an article and its noun.

    Args:
        gap: The text between two words.

    Returns:
        True if the whole gap is layout.
    """
    return _ARTICLE_GAP.fullmatch(gap) is not None


def split_article(word: str) -> list[str]:
    """Split a word that was joined to its detached article.

    Args:
        word: A word of a window, or its converted text.

    Returns:
        `[article, gap, noun]`, or `[word]` if it has no detached article.
    """
    return _INNER_GAP.split(word, 1)


def close_article_gap(word: str) -> str:
    """Remove the gap between a detached article and its noun.

    Args:
        word: An article, a gap and a noun. Any other word is returned unchanged.

    Returns:
        The joined word. An article at the end of a line moves to the next line, unless it is next to a bracket.
    """
    parts = split_article(word)
    if len(parts) == 1:
        return word
    article, gap, noun = parts
    if "\n" not in gap:
        return article + _HYPHEN.sub("", "".join(gap.split())) + noun
    if _BRACKET.search(article + gap):
        return word
    return _HYPHEN.sub("", gap) + article + noun
