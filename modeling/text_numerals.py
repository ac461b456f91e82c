"""Read Hebrew letter numerals, and write numbers in Arabic-Indic digits."""

import re
from functools import lru_cache
from typing import NamedTuple

from .text_letters import DOT, GERSHAYIM, map_to_arabic, replace_final_forms, strip_dot_marks

_LETTER_VALUES = dict(
    zip("אבגדהוזחטיכלמנסעפצקרשת", [*range(1, 10), *range(10, 100, 10), 100, 200, 300, 400], strict=True)
)
_ARABIC_INDIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
_BELOW_THOUSAND = "ת{0,2}[קרש]?(?:ט[וז]|[יכלמנסעפצ]?[א-ט]?)"
_NUMERAL = re.compile(_BELOW_THOUSAND)
_NUMERAL_WITH_THOUSANDS = re.compile(f"[א-ט](?=.){_BELOW_THOUSAND}")
# A sign after the first letter marks thousands, unless every letter has one.
_MARKED_THOUSANDS = re.compile(f"[א-ט]{DOT}[^{DOT}]{{2}}")
# The years of the Seleucid era and of the era of creation in which Judeo-Arabic was written.
_YEAR = re.compile("[אד][רשת]..|ה[קרשת].")
_ARTICLE_PREFIXES = ("אל", "ואל", "באל", "לל")
_PARTICLE_PREFIXES = ("ו", "ב", "ל")


def _create_word_set(words: str) -> frozenset[str]:
    return frozenset(replace_final_forms(words).split())


# Words that a numeral follows.
YEAR_WORDS = _create_word_set("סנה סנת שנת בשנת משנת לשנת")
HEADING_WORDS = _create_word_set("פצל אלפצל באב אלבאב פרק בפרק סימן פסוק מסאלה הלכה דף מזמור")
COUNTING_WORDS = YEAR_WORDS | HEADING_WORDS | _create_word_set("עדד עדה יום ביום לילה גז")
# Words that follow a numeral.
COUNTED_WORDS = _create_word_set(
    "דינאר דינר דינ דנאניר דנא דרהם דראהם קיראט קראריט רטל ארטאל קנטאר אוקיה אואק ויבה ארדב עדל אעדאל דראע אדרע "
    "יום יומא איאם ימים סנה סנין שנה שנים שהר אשהר שהור סאעה סאעאת מרה מראת מאיה אלף אלאף אלפים פצל פצלא מצוה מצות "
    "ניסן אייר סיון תמוז אלול תשרי מרחשון כסלו כסליו טבת שבט אדר לחדש בחדש "
    "בניסן באייר בסיון בתמוז באב באלול בתשרי במרחשון בכסלו בטבת בשבט באדר"
)
# Frequent words whose letters are in the order of a numeral.
NUMERAL_HOMOGRAPHS = _create_word_set(
    "יא יד יה כד כה כח לא לב לד לה לו לח מא מד מה מח נא נה נח סד סו עד עז פא פה פז צב צד צח צו קד קט קל קם קע קף קץ "
    "קו רב רד רח רך רם רע רק שא שב שד שט שי שך של שם שק תב תל תם תע קיא קיד קלב קלה קמח קצד קצה קעד ריח רכב רמז "
    "רמא רמה רעד רעה רצד רצא רצה שיא שכא שלא שלו שלח שמא שמה שמו שנה שעה שפה תלא תלד תמא תמה תעב תעד תצח תקע תקם תקל "
    "תקף תרד תרך תרי תרא תשא תשד תשע תרכה תרכב תקלד תקצד תקעד תקלה תשכו תרצא תריד תרמא תתם תתמה ו"
)


class Numeral(NamedTuple):
    """A possible reading of a word as a number.

    Attributes:
        text: The number in Arabic-Indic digits, after any prefix in Arabic script.
        is_marked: Whether the word has a geresh or gershayim.
        has_prefix: Whether the first letters were read as a particle or the article.
        is_year: Whether it has thousands, in a form that abbreviations rarely have.
    """

    text: str
    is_marked: bool
    has_prefix: bool = False
    is_year: bool = False


def format_number(number: int) -> str:
    """Return `number` in Arabic-Indic digits.

    Args:
        number: A non-negative integer.

    Returns:
        Its decimal digits, without separators.
    """
    return str(number).translate(_ARABIC_INDIC_DIGITS)


def sum_letter_values(word: str) -> int:
    """Return the sum of the numerical values of the Hebrew letters in `word`.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        The sum; a final form has the value of its medial form.
    """
    return sum(_LETTER_VALUES.get(letter, 0) for letter in replace_final_forms(word))


@lru_cache(maxsize=1 << 16)
def parse_numeral(spelling: str, follows_year_word: bool = False) -> Numeral | None:
    """Read a word as a numeral, whatever its context.

    Args:
        spelling: A normalized word.
        follows_year_word: Whether a unit letter before the hundreds certainly counts thousands.

    Returns:
        The reading, or None if the letters are not in the order of a numeral.
    """
    letters = strip_dot_marks(spelling)
    is_marked = GERSHAYIM in spelling or DOT in spelling
    if _NUMERAL.fullmatch(letters):
        return Numeral(format_number(sum_letter_values(letters)), is_marked)

    if _NUMERAL_WITH_THOUSANDS.fullmatch(letters):
        has_thousands_sign = _MARKED_THOUSANDS.match(spelling) is not None
        is_year = _YEAR.match(letters) is not None
        if has_thousands_sign or (is_year and (follows_year_word or letters[0] != "ה")):
            number = 1000 * _LETTER_VALUES[letters[0]] + sum_letter_values(letters[1:])
            return Numeral(format_number(number), is_marked, is_year=is_marked)

    for prefix in _ARTICLE_PREFIXES + _PARTICLE_PREFIXES:
        number_letters = letters.removeprefix(prefix)
        has_enough_letters = len(number_letters) >= (1 if is_marked else 2)
        if letters.startswith(prefix) and has_enough_letters and _NUMERAL.fullmatch(number_letters):
            if not is_marked and number_letters in NUMERAL_HOMOGRAPHS:
                return None
            connector = "" if prefix == "ו" else "\N{ARABIC TATWEEL}"
            text = map_to_arabic(prefix) + connector + format_number(sum_letter_values(number_letters))
            return Numeral(text, is_marked, has_prefix=True)
    return None
