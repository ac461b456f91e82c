"""Look up the Arabic forms of Hebrew names, and of the titles that accompany them."""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from .text_hebrew import normalize_hebrew_word
from .text_letters import DOT, GERSHAYIM, map_to_arabic
from .text_names_table import NAME_TABLE

_PREFIXES = ("ו", "פ", "ב", "ל", "כ", "וב", "ול", "וכ", "פב", "פל")
# With a prefix, a name of fewer letters is often spelled like an Arabic word.
_MIN_DISTINCTIVE_LENGTH = 4

# Words that belong to a chain of names, and are converted with it.
_TITLES = {
    "בן": "بن",
    "בר": "بن",
    'ב"ר': "بن",
    "בר'": "بن",
    "ביר'": "بن",
    "ברבי": "بن",
    "בירבי": "بن",
    "בת": "بنت",
    "בני": "بني",
    "ר'": "الرابي",
    "רבי": "الرابي",
    "רב": "الراب",
    "רבן": "الربان",
    "מר": "السيد",
    "מרת": "السيدة",
    "רבנו": "سيدنا",
    "רבינו": "سيدنا",
    "רבי'": "سيدنا",
    "אבינו": "أبينا",
    "אמנו": "أمنا",
    "הנביא": "النبي",
    "המלך": "الملك",
    "הכהן": "الكاهن",
    "הלוי": "اللاوي",
    "הזקן": "الشيخ",
    "החבר": "الحبر",
    "החזן": "الحزان",
    "הדיין": "الديان",
    "הנגיד": "الناجيد",
    "הרופא": "الطبيب",
    "הסופר": "الكاتب",
    "גאון": "الجاؤون",
    "הגאון": "الجاؤون",
    "ארץ": "أرض",
    "הר": "جبل",
    "חדש": "شهر",
    "חודש": "شهر",
    "מחדש": "من شهر",
    "שנת": "سنة",
}
# The initials of blessings after a man's name, with the corresponding Arabic formulas.
_BLESSINGS = {
    "זל": "رحمه الله",
    "זצל": "رحمه الله",
    "זלהה": "رحمه الله",
    "תנצבה": "رحمه الله",
    "רית": "رحمه الله",
    "נע": "مثواه الجنة",
    "ננ": "أراح الله نفسه",
    "שצ": "حفظه الله",
    "יצו": "حفظه الله",
    "נרו": "حفظه الله",
    "סט": "حسنت خاتمته",
    "עה": "عليه السلام",
    "עס": "عليه السلام",
}


class Role(Enum):
    """What a word is in a chain of names."""

    NAME = auto()
    ARABIC_HOMOGRAPH = auto()  # a name if the model labels it Hebrew
    HEBREW_HOMOGRAPH = auto()  # a name if it is next to a title or another name
    TITLE = auto()
    BLESSING = auto()


class NameEntry(NamedTuple):
    """The Arabic form of a word, and its role."""

    arabic: str
    role: Role


_ROLES = {"": Role.NAME, "hebrew": Role.ARABIC_HOMOGRAPH, "chain": Role.HEBREW_HOMOGRAPH}


def _add_prefix(prefix: str, spelling: str, entry: NameEntry) -> NameEntry:
    # The article loses its alif after li-.
    stem = entry.arabic[1:] if prefix.endswith("ל") and entry.arabic.startswith("ال") else entry.arabic
    is_ambiguous = entry.role is Role.NAME and len(spelling) < _MIN_DISTINCTIVE_LENGTH
    return NameEntry(map_to_arabic(prefix) + stem, Role.ARABIC_HOMOGRAPH if is_ambiguous else entry.role)


@cache
def load_name_entries() -> dict[str, NameEntry]:
    """Return the entry of each name, title and blessing by its normalized spelling, also with Arabic prefixes."""
    entries = {normalize_hebrew_word(title): NameEntry(arabic, Role.TITLE) for title, arabic in _TITLES.items()}
    for line in NAME_TABLE.splitlines():
        name, arabic, *restriction = line.split()
        entries[normalize_hebrew_word(name)] = NameEntry(arabic, _ROLES["".join(restriction)])
    prefixed_entries = {
        prefix + spelling: _add_prefix(prefix, spelling, entry)
        for spelling, entry in entries.items()
        for prefix in _PREFIXES
    }
    for letters, formula in _BLESSINGS.items():
        for spelling in (letters, letters[:-1] + GERSHAYIM + letters[-1], DOT.join(letters) + DOT):
            entries[spelling] = NameEntry(formula, Role.BLESSING)
    return prefixed_entries | entries
