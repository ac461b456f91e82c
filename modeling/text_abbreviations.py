"""Distinguish abbreviations and letter numerals from words, and expand the common Arabic abbreviations."""

import re
from functools import lru_cache

from .text_hebrew import APOSTROPHES, normalize_hebrew_word
from .text_letters import DOT, DOTTED_LETTERS, GERSHAYIM, PLAIN_LETTERS, map_to_arabic, strip_dot_marks
from .text_windows import BRACKETS, INVISIBLE

WORD_KIND = "word"
ABBREVIATION = "abbreviation"
NUMERAL = "numeral"

# Truncated words, which end in an apostrophe.
_TRUNCATED_WORDS = {
    "תע": "تعالى",
    "תעא": "تعالى",
    "תב": "تبارك",
    "ק": "قال",
    "קא": "قال",
    "קו": "قوله",
    "קול": "قوله",
    "בק": "بقوله",
    "כק": "كقوله",
    "לק": "لقوله",
    "יק": "يقول",
    "יקו": "يقول",
    "יע": "يعني",
    "דינ": "دينار",
    "דנא": "دنانير",
    "דר": "درهم",
    "אסרא": "إسرائيل",
    "אלכתא": "الكتاب",
}
_INITIALS = {
    "עס": "عليه السلام",
    "עאס": "عليه السلام",
    "עאלס": "عليه السلام",
    "סו": "سبحانه وتعالى",
    "כק": "كما قال",
}
_PARTICLES = re.compile("[ופ]?[בכל]?")

_UNDOTTED = "".join(sorted(set(PLAIN_LETTERS) - set(DOTTED_LETTERS)))
# Gershayim before the last letter, a single letter with its sign, or signs on letters that take no dot.
_MARKED_INITIALS = re.compile(f"{GERSHAYIM}.{DOT}?$|^.{DOT}$|[{_UNDOTTED}]{DOT}.+{DOT}$|^.{DOT}[{_UNDOTTED}]{DOT}$")
_NUMERAL_LETTERS = re.compile("א?ת{0,2}[קרש]?(?:[יכלמנסעפצ]?[א-ט]?|ט[וז])")
# These are initials far more often than numerals.
_COMMON_INITIALS = frozenset("ה ר ק ש ת ע פ עה עז עא עב עי סו תל רל רח שצ אל אר אכ אע אמ".split())
_TRUNCATION_SIGN = re.compile(f"[{_UNDOTTED}][^א-ת]*[{APOSTROPHES}]$")
# Documentary texts omit the sign on these: blessings after a name, and the numerals 1 to 9.
_UNMARKED_ABBREVIATIONS = frozenset("תע נע שצ סט זצל תנצבה".split())
_UNIT_LETTERS = frozenset("אבגדהזחט")
# Letters whose medial form at the end of a word shows that the word is truncated.
_MEDIAL_FORMS = "מנפ"
_LACUNA = re.compile(r"[\[\]…]|\.\s*\.")

_MIN_ROW_LENGTH = 3
_ROW_CANDIDATE = re.compile(b"\1{%d,}" % _MIN_ROW_LENGTH)
# Brackets around nothing but spaces are a lacuna, which ends a row.
_ROW_SEPARATOR = re.compile(f"(?!.*\\[\\s*\\])[ \t\u00a0,;+{BRACKETS}{INVISIBLE}]+")
_TENS_AND_UNITS = re.compile("[יכלמנסעפצ][א-ט]|ט[וז]")
# Frequent words that are spelt like a numeral of two letters.
_NUMERAL_HOMOGRAPHS = frozenset("כה נא פה יא יד כד לא לב לה לו מא מד מה סד עד עז צח".split())


def is_initials(spelling: str) -> bool:
    """Return whether `spelling` is initials or a marked numeral, as opposed to a word or a truncated word.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        True if it is marked as initials, or is a listed abbreviation that takes no sign.
    """
    return spelling in _UNMARKED_ABBREVIATIONS or _MARKED_INITIALS.search(spelling) is not None


def is_abbreviation_candidate(spelling: str) -> bool:
    """Return False if `classify_word` gives `WORD_KIND` for `spelling` in every context. This test is cheaper.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        True if `classify_word` must examine the word.
    """
    return (
        spelling[-1] == DOT or GERSHAYIM in spelling or spelling in _UNMARKED_ABBREVIATIONS or spelling in _UNIT_LETTERS
    )


def is_unambiguous_abbreviation(word: str) -> bool:
    """Return whether the apostrophe that ends `word` marks an abbreviation even inside a quotation.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        True if the apostrophe cannot be a closing quotation mark.
    """
    spelling = normalize_hebrew_word(word)
    # קול is also a frequent whole word.
    if expand_abbreviation(spelling) and not spelling.endswith("קול" + DOT):
        return True
    ending = _TRUNCATION_SIGN.search(word)
    return ending is not None and ending.group()[0] in _MEDIAL_FORMS


def classify_word(word: str, previous_gap: str, next_gap: str) -> str:
    """Classify a word by its letters and signs.

    Args:
        word: The word as typed, without a closing quote.
        previous_gap: The text before it.
        next_gap: The text after it.

    Returns:
        `WORD_KIND`, `ABBREVIATION` or `NUMERAL`.
    """
    spelling = normalize_hebrew_word(word)
    if spelling in _UNMARKED_ABBREVIATIONS:
        return ABBREVIATION
    # Listed initials may have their gershayim after any letter.
    if GERSHAYIM in spelling[:-2] and not is_initials(spelling) and expand_abbreviation(spelling):
        return ABBREVIATION
    if spelling in _UNIT_LETTERS:
        # Next to a lacuna, a single letter is the remainder of a word.
        return WORD_KIND if _LACUNA.search(previous_gap) or _LACUNA.search(next_gap) else NUMERAL
    if is_initials(spelling):
        letters = strip_dot_marks(spelling)
        return NUMERAL if _NUMERAL_LETTERS.fullmatch(letters) and letters not in _COMMON_INITIALS else ABBREVIATION
    # The pattern has no final letter forms, since one of those shows a whole word.
    return ABBREVIATION if _TRUNCATION_SIGN.search(word) else WORD_KIND


@lru_cache(maxsize=1 << 16)
def _is_spelt_like_numeral(spelling: str) -> bool:
    return _NUMERAL_LETTERS.fullmatch(strip_dot_marks(spelling)) is not None


def _is_probable_numeral(spelling: str) -> bool:
    """Whether a spelling that has a numeral's letters is unlikely to be a word or the remainder of one."""
    if is_abbreviation_candidate(spelling):
        return classify_word(spelling, "", "") == NUMERAL
    return _TENS_AND_UNITS.fullmatch(spelling) is not None and spelling not in _NUMERAL_HOMOGRAPHS


def _trim_numeral_row(row: range, spellings: list[str], gaps: list[str]) -> range:
    """Drop the possible words at the ends of a `row` that shares its line, and reject a row without enough evidence."""
    starts_line = row.start == 0 or "\n" in gaps[row.start - 1]
    ends_line = row.stop == len(gaps) or "\n" in gaps[row.stop - 1]
    if not (starts_line and ends_line):
        indices = [index for index in row if len(spellings[index]) == 1 or _is_probable_numeral(spellings[index])]
        row = range(indices[0], indices[-1] + 1) if indices else range(0)
    probable_count = sum(_is_probable_numeral(spellings[index]) for index in row)
    # Single letters for tens and hundreds are also fragments of words, but those are not in ascending order.
    is_ascending = all(spellings[index] < spellings[index + 1] for index in row[:-1])
    is_counting = is_ascending and all(len(spellings[index]) == 1 for index in row)
    return row if len(row) >= _MIN_ROW_LENGTH and (2 * probable_count > len(row) or is_counting) else range(0)


def find_numeral_rows(spellings: list[str], gaps: list[str]) -> list[int]:
    """Find runs of letter numerals, as in accounts and tables, where even unmarked or bracketed ones are certain.

    Args:
        spellings: The normalized words of a window.
        gaps: The text after each.

    Returns:
        The indices of the words in runs of three or more numerals on one line.
    """
    indices: list[int] = []
    for candidate in _ROW_CANDIDATE.finditer(bytes(map(_is_spelt_like_numeral, spellings))):
        start = candidate.start()
        for stop in range(start + 1, candidate.end() + 1):
            if stop == candidate.end() or not _ROW_SEPARATOR.fullmatch(gaps[stop - 1]):
                indices += _trim_numeral_row(range(start, stop), spellings, gaps)
                start = stop
    return indices


@lru_cache(maxsize=1 << 12)
def expand_abbreviation(spelling: str) -> str | None:
    """Look up a common Arabic abbreviation.

    Args:
        spelling: A normalized word, which may begin with particles.

    Returns:
        The particles and the expansion in Arabic script, or None if it is not listed.
    """
    if DOT in spelling[:-1] or GERSHAYIM in spelling:
        expansions = _INITIALS
    elif is_abbreviation_candidate(spelling):
        expansions = _TRUNCATED_WORDS
    else:
        return None
    letters = strip_dot_marks(spelling)
    particles = _PARTICLES.match(spelling)
    assert particles
    for prefix_length in range(particles.end() + 1):
        if letters[prefix_length:] in expansions:
            return map_to_arabic(letters[:prefix_length]) + expansions[letters[prefix_length:]]
    return None
