"""Write a reading with the brackets and signs that its source word has between its letters."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .text_hebrew import (
    APOSTROPHES,
    DOUBLE_QUOTES,
    Letter,
    is_simply_spelt,
    normalize_hebrew_word,
    parse_hebrew_word,
    strip_maqsura_sign,
    strip_tanwin_sign,
)
from .text_letters import (
    ALIF,
    ALIF_MAQSURA,
    DOTTED_LETTERS,
    FATHATAN,
    PLAIN_LETTERS,
    SHADDA,
    TANWIN,
    map_to_arabic,
    split_reading,
)

_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_QUOTE_SIGN = re.compile(f"[{APOSTROPHES}{DOUBLE_QUOTES}]")
_ENDS_IN_FINAL_FORM = re.compile("[ךץ][^א-ת]*$")
_SPACE = re.compile(r"\s")
_REMOVE_TANWIN = str.maketrans("", "", TANWIN)


def _add_typed_marks(segment: str, letter: Letter) -> str:
    """Add the Arabic marks that were typed on `letter` to its `segment` of the reading."""
    if not letter.arabic_marks:
        return segment
    base, remainder = segment[:1], segment[1:]
    shadda = SHADDA if remainder.startswith(SHADDA) and SHADDA not in letter.arabic_marks else ""
    return base + shadda + letter.arabic_marks + remainder.removeprefix(SHADDA)


def _align_reading(letters: Sequence[Letter], reading: str) -> list[str]:
    """Split `reading` into one segment for each of `letters`."""
    hebrew = "".join([letter.hebrew for letter in letters])
    segments = split_reading(hebrew, reading)
    space_indices = [
        index for index, letter in enumerate(letters[:-1], start=1) if letter.after and _SPACE.search(letter.after)
    ]
    if all(any(segments[:index]) and any(segments[index:]) for index in space_indices):
        return segments
    # The reading omits a detached article or its noun. The letter table keeps both words.
    return [PLAIN_LETTERS[letter] for letter in hebrew]


def _is_final_apostrophe_kept(word: str, letter: Letter, segment: str) -> bool:
    """Whether an apostrophe after the last `letter` changed nothing, and so is a quote or marks an abbreviation."""
    # Either letter that gimel stands for may be the dotted one.
    if letter.hebrew == "ג" or _ENDS_IN_FINAL_FORM.search(word):
        return False
    return segment.startswith(PLAIN_LETTERS[letter.hebrew])


def render_word(word: str, reading: str) -> str:
    """Write a word in Arabic script.

    Args:
        word: The word as typed.
        reading: Its Arabic letters and marks.

    Returns:
        `reading` with the brackets, abbreviation signs and Arabic marks of `word`, each after its letter.
        Signs that stand for a letter's dot are dropped.
    """
    if is_simply_spelt(word):
        return reading
    letters = parse_hebrew_word(word)
    if letters[-1].arabic_marks.strip(SHADDA) or any(mark in word for mark in TANWIN):
        reading = reading.translate(_REMOVE_TANWIN)
    parts = []
    for index, (letter, segment) in enumerate(zip(letters, _align_reading(letters, reading), strict=True)):
        if not letter.after and not letter.arabic_marks:
            parts.append(segment)
            continue
        is_apostrophe_a_dot = letter.hebrew in DOTTED_LETTERS and not letter.dotted
        if is_apostrophe_a_dot and index == len(letters) - 1:
            is_apostrophe_a_dot = not _is_final_apostrophe_kept(word, letter, segment)
        parts.append(_add_typed_marks(segment, letter))
        parts.append(_APOSTROPHE.sub("", letter.after, 1) if is_apostrophe_a_dot else letter.after)
    return "".join(parts)


def apply_final_sign(word: str, reading: str) -> tuple[str, str]:
    """Move a sign for tanwin or alif maqsura from the end of a word into its reading.

    Args:
        word: The word as typed.
        reading: The network's reading of it.

    Returns:
        The word without that sign and the reading with what it stands for, or both unchanged.
    """
    unsigned_word = strip_tanwin_sign(word)
    if unsigned_word != word:
        return unsigned_word, reading + FATHATAN if reading.endswith(ALIF) else reading
    if reading.rstrip(TANWIN).endswith(ALIF_MAQSURA):
        return strip_maqsura_sign(word), reading
    return word, reading


def render_replacement(word: str, reading: str) -> str:
    """Write a reading that needs no abbreviation sign, such as a glossary's.

    Args:
        word: The word as typed.
        reading: The text that replaces it.

    Returns:
        `reading` with the brackets of `word`, and without its apostrophes and gershayim.
    """
    letters = parse_hebrew_word(word)
    segments = _align_reading(letters, reading)
    return "".join(
        segment + _QUOTE_SIGN.sub("", letter.after) for letter, segment in zip(letters, segments, strict=True)
    )


@lru_cache(maxsize=1 << 12)
def render_prefix(word: str, letter_count: int) -> str:
    """Write only the start of a word in Arabic script.

    Args:
        word: The word as typed.
        letter_count: The number of letters to convert, which is less than the word has.

    Returns:
        Those letters by the letter table, then the rest of `word` as typed.
    """
    offsets = range(letter_count - 1, len(word))
    stem_start = next(offset for offset in offsets if len(parse_hebrew_word(word[: offset + 1])) > letter_count)
    prefix = word[:stem_start]
    return render_word(prefix, map_to_arabic(normalize_hebrew_word(prefix))) + word[stem_start:]
