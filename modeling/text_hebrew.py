"""Find and normalize the words of Judeo-Arabic text, in every convention of typing it."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from .text_letters import ALIF, ALIF_MAQSURA, DOT, DOTTED_LETTERS, GERSHAYIM, MARKS, PLAIN_LETTERS, replace_final_forms
from .text_windows import BRACKETS, INVISIBLE, SPAN_SEPARATOR, split_words_and_gaps

APOSTROPHES = "'`\N{HEBREW PUNCTUATION GERESH}\N{RIGHT SINGLE QUOTATION MARK}\N{ACUTE ACCENT}\N{PRIME}\u02bc"
DOUBLE_QUOTES = '"\N{HEBREW PUNCTUATION GERSHAYIM}\N{RIGHT DOUBLE QUOTATION MARK}\N{LEFT DOUBLE QUOTATION MARK}'
_HOLAM = "\N{HEBREW POINT HOLAM}"
# Some editors type these two before their letter.
_LOOSE_DOTS = "\N{COMBINING DOT ABOVE}\N{COMBINING DIAERESIS}"
_COMBINING_DOTS = _LOOSE_DOTS + _HOLAM + "\N{HEBREW POINT RAFE}\N{HEBREW MARK UPPER DOT}\ufb1e"

_LETTER = "[\u05d0-\u05ea\u05f0-\u05f2\ufb1d\ufb1f-\ufb28\ufb2a-\ufb4f]"
_COMBINING = f"\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e{MARKS}"
_WITHIN_WORD = f"[{_COMBINING}{APOSTROPHES}{DOUBLE_QUOTES}{BRACKETS}{INVISIBLE}]"
_TRAILING_SIGNS = f"(?:[\\]{SPAN_SEPARATOR}]{{0,3}}[{_COMBINING}{APOSTROPHES}])*+"
# A word has at most 40 letters, so that text without spaces is not one unbounded sequence.
HEBREW_WORD = re.compile(f"([{_LOOSE_DOTS}]?{_LETTER}(?:{_WITHIN_WORD}{{0,12}}+{_LETTER}){{0,39}}+{_TRAILING_SIGNS})")
_SIMPLY_DOTTED_WORD = re.compile("(?:[גדהטכךצץת]['\N{HEBREW POINT RAFE}]|[\u05d0-\u05ea])+")
# Hiriq is excluded: it also marks a doubtful letter.
_VOWEL_POINT = re.compile("[\u05b0-\u05b3\u05b5-\u05b8\u05bb]")
_INNER_GERSHAYIM = re.compile(f"[{DOUBLE_QUOTES}]|[{APOSTROPHES}]{{2}}")
_CLOSING_QUOTE = re.compile(f"[אבוזחילםןסעףקרש]{SPAN_SEPARATOR}?[{APOSTROPHES}]$")

# Some editors write tanwin as two strokes after the final alif, and alif maqsura as a final yod with a sign.
_TANWIN_SIGN = re.compile(
    f"({_LETTER}.*א[\\]{SPAN_SEPARATOR}]*)(?:[{DOUBLE_QUOTES}]|[{APOSTROPHES}]({SPAN_SEPARATOR}?)[{APOSTROPHES}])$",
    re.DOTALL,
)
_MAQSURA_SIGN = re.compile(f"({_LETTER}.*י[\\]{SPAN_SEPARATOR}]*)[{APOSTROPHES}]$", re.DOTALL)
_DIGRAPHS = {
    "\N{HEBREW LIGATURE YIDDISH DOUBLE VAV}": "וו",
    "\N{HEBREW LIGATURE YIDDISH VAV YOD}": "וי",
    "\N{HEBREW LIGATURE YIDDISH DOUBLE YOD}": "יי",
}
_LIGATURE = re.compile("[\u05f0-\u05f2\ufb1d\ufb1f-\ufb28\ufb2a-\ufb4f]")
_MEDIAL_LETTER = re.compile(f"([{''.join(PLAIN_LETTERS)}])")
_COMBINING_DOT = re.compile(f"[{_COMBINING_DOTS}]")
_LOOSE_DOT_SET = frozenset(_LOOSE_DOTS)


class Letter(NamedTuple):
    """One letter of a typed word.

    Attributes:
        hebrew: The letter, in its medial form.
        dotted: Whether it has a combining dot. An apostrophe is in `after`.
        arabic_marks: The Arabic vowels and shadda that were typed on it.
        after: The apostrophes, brackets and invisible characters up to the next letter.
    """

    hebrew: str
    dotted: bool
    arabic_marks: str
    after: str


def _decompose_ligature(match: re.Match[str]) -> str:
    return "".join(_DIGRAPHS.get(part, part) for part in unicodedata.normalize("NFKD", match.group()))


def decompose_ligatures(word: str) -> str:
    """Return `word` with each Hebrew ligature or presentation form replaced by its letters and points.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        The word, which may be longer.
    """
    return _LIGATURE.sub(_decompose_ligature, word)


@lru_cache(maxsize=1 << 10)
def _create_letter(letter: str, signs: str, has_dot: bool) -> Letter:
    return Letter(
        hebrew=letter,
        dotted=has_dot,
        arabic_marks="".join(sign for sign in signs if sign in MARKS),
        after="".join(sign for sign in signs if unicodedata.category(sign) != "Mn"),
    )


def _find_combining_dots(word: str, letters: list[str], signs: list[str]) -> list[bool]:
    """Return whether each of `letters` has a combining dot. `signs` precede the first letter and follow each."""
    if not _COMBINING_DOT.search(word):
        return [False] * len(letters)
    has_loose_dot = [not _LOOSE_DOT_SET.isdisjoint(text) for text in signs]
    takes_dot = [False, *(letter in DOTTED_LETTERS for letter in letters), False]
    # A loose dot that fits only the next letter shows that this word's dots precede their letters.
    dots_precede = any(
        has_loose_dot[index] and not takes_dot[index] and takes_dot[index + 1] for index in range(len(signs))
    )
    attached_dots = set(_COMBINING_DOTS) - _LOOSE_DOT_SET
    if _VOWEL_POINT.search(word):
        attached_dots.remove(_HOLAM)
    return [
        (has_loose_dot[index if dots_precede else index + 1] or not attached_dots.isdisjoint(signs[index + 1]))
        # Over a single letter, a dot marks a numeral.
        and (takes_dot[index + 1] or len(letters) == 1)
        for index in range(len(letters))
    ]


@lru_cache(maxsize=1 << 14)
def parse_hebrew_word(word: str) -> tuple[Letter, ...]:
    """Split a word into its letters.

    Args:
        word: A match of `HEBREW_WORD`.

    Returns:
        Its letters, each with the signs that belong to it. A ligature gives several.
    """
    decomposed = decompose_ligatures(word)
    parts = _MEDIAL_LETTER.split(replace_final_forms(decomposed))
    letters = parts[1::2]
    signs = parts[::2]
    return tuple(map(_create_letter, letters, signs[1:], _find_combining_dots(decomposed, letters, signs)))


def is_simply_spelt(word: str) -> bool:
    """Return whether `word` has only letters and the dots of dotted letters, with no apostrophe at its end.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        True if the word has no other sign.
    """
    return word[-1] != DOT and _SIMPLY_DOTTED_WORD.fullmatch(word) is not None


def ends_in_quote(word: str) -> bool:
    """Return whether `word` ends in an apostrophe after a letter that takes no dot, so that it may be a quote.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        True if the last apostrophe cannot be a letter's dot.
    """
    return _CLOSING_QUOTE.search(word) is not None


def strip_tanwin_sign(word: str) -> str:
    """Return `word` without a double quote after its final alif.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        The word, unchanged if it has no such sign.
    """
    return _TANWIN_SIGN.sub(r"\1\2", word)


def strip_maqsura_sign(word: str) -> str:
    """Return `word` without an apostrophe after its final yod.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        The word, unchanged if it has no such sign.
    """
    return _MAQSURA_SIGN.sub(r"\1", word)


def get_signed_last_letter(word: str) -> str | None:
    """Return alif if `word` ends in a sign for tanwin, alif maqsura if it may end in one for that, or else None.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        The Arabic letter that the sign implies, or None.
    """
    if word[-1].isalpha() and word[-1] not in APOSTROPHES:
        return None
    return ALIF if _TANWIN_SIGN.search(word) else ALIF_MAQSURA if _MAQSURA_SIGN.search(word) else None


@lru_cache(maxsize=1 << 17)
def normalize_hebrew_word(word: str) -> str:
    """Convert a word to its spelling, which is what the network reads.

    Args:
        word: A match of `HEBREW_WORD`.

    Returns:
        Its letters in their medial forms, with `DOT` and `GERSHAYIM` and no other sign.
    """
    if _SIMPLY_DOTTED_WORD.fullmatch(word):
        return replace_final_forms(word).replace("\N{HEBREW POINT RAFE}", DOT)
    letters = parse_hebrew_word(strip_tanwin_sign(word.replace(SPAN_SEPARATOR, "")))
    spelling = ""
    for index, letter in enumerate(letters):
        spelling += letter.hebrew
        if index < len(letters) - 1 and _INNER_GERSHAYIM.search(letter.after):
            spelling += GERSHAYIM
        elif letter.dotted or any(sign in APOSTROPHES for sign in letter.after):
            spelling += DOT
    return spelling


class Gap(IntEnum):
    """The class of the text between two words. Brackets and line breaks are layout, and count as `SPACE`."""

    SPACE = 0
    LACUNA = 1
    STOP = 2
    COLON = 3
    COMMA = 4
    FOREIGN = 5
    EDGE = 6


_GAP_PATTERNS = {
    Gap.LACUNA: re.compile(r"…|\.\s?\."),
    Gap.STOP: re.compile("[.׃]|(?<!\\()[?!؟]"),
    Gap.COLON: re.compile(":"),
    Gap.COMMA: re.compile("[,;،؛]"),
    Gap.FOREIGN: re.compile(r"[^\W\d_]"),
}


@lru_cache(maxsize=1 << 10)
def classify_gap(gap: str) -> Gap:
    """Return the class of `gap`, the text between two words.

    Args:
        gap: The text between two words.

    Returns:
        The first class whose pattern matches.
    """
    gap = gap.replace(SPAN_SEPARATOR, "")
    return next((kind for kind, pattern in _GAP_PATTERNS.items() if pattern.search(gap)), Gap.SPACE)


def split_hebrew_words(text: str) -> tuple[list[str], list[str]]:
    """Return the Hebrew-script words of `text` and the gaps around them, as `split_words_and_gaps` does.

    Args:
        text: Text in any script.

    Returns:
        The words, and the gaps around them.
    """
    return split_words_and_gaps(HEBREW_WORD, text)
