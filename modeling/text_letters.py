"""The two alphabets, and how their letters correspond."""

import re
import unicodedata
from difflib import SequenceMatcher

SHADDA = "\N{ARABIC SHADDA}"
FATHATAN = "\N{ARABIC FATHATAN}"
DAMMATAN = "\N{ARABIC DAMMATAN}"
KASRATAN = "\N{ARABIC KASRATAN}"
TANWIN = FATHATAN + DAMMATAN + KASRATAN
VOWELS = "\N{ARABIC FATHA}\N{ARABIC DAMMA}\N{ARABIC KASRA}\N{ARABIC SUKUN}"
MARKS = SHADDA + TANWIN + VOWELS
HAMZA = "\N{ARABIC LETTER HAMZA}"
ALIF = "\N{ARABIC LETTER ALEF}"
ALIF_MAQSURA = "\N{ARABIC LETTER ALEF MAKSURA}"
LAM = "\N{ARABIC LETTER LAM}"
YA = "\N{ARABIC LETTER YEH}"
HAMZA_ALIFS = "أإآ"
# One past the last code point of Unicode's Arabic block.
ARABIC_BLOCK_END = 0x0700
HEBREW_LETTER = re.compile("[א-ת]")

# In a spelling (a normalized word), these two replace every way of typing the dot and the gershayim.
DOT = "'"
GERSHAYIM = '"'

# Table 2 of Terner et al. (2020).
PLAIN_LETTERS = {
    "א": "ا",
    "ב": "ب",
    "ג": "غ",
    "ד": "د",
    "ה": "ه",
    "ו": "و",
    "ז": "ز",
    "ח": "ح",
    "ט": "ط",
    "י": "ي",
    "כ": "ك",
    "ל": "ل",
    "מ": "م",
    "נ": "ن",
    "ס": "س",
    "ע": "ع",
    "פ": "ف",
    "צ": "ص",
    "ק": "ق",
    "ר": "ر",
    "ש": "ش",
    "ת": "ت",
}
DOTTED_LETTERS = {
    "ג": "ج",
    "ד": "ذ",
    "ה": "ة",
    "ט": "ظ",
    "כ": "خ",
    "צ": "ض",
    "ת": "ث",
}
FINAL_FORMS = {
    "כ": "ך",
    "מ": "ם",
    "נ": "ן",
    "פ": "ף",
    "צ": "ץ",
}
# Arabic letters that have no Hebrew letter of their own.
_SHARED_LETTERS = {
    "أ": "א",
    "إ": "א",
    "آ": "א",
    "ى": "י",
    "ئ": "י",
    "ؤ": "ו",
    HAMZA: "",
}
TO_HEBREW = (
    {arabic: hebrew for hebrew, arabic in PLAIN_LETTERS.items()}
    | {arabic: hebrew + DOT for hebrew, arabic in DOTTED_LETTERS.items()}
    | _SHARED_LETTERS
)
ARABIC_LETTERS = "".join(sorted(TO_HEBREW))

# Orthographic forms, from the most detailed to the least, each as the replacements that reduce a reading to it.
_NO_MARKS = dict.fromkeys(SHADDA + TANWIN, "")
_NO_HAMZA = _NO_MARKS | dict.fromkeys(HAMZA_ALIFS, ALIF)
FORMS: dict[str, dict[str, str]] = {
    "paper": {},
    "unmarked": _NO_MARKS,
    "letters": _NO_HAMZA,
    "dotless-ya": _NO_HAMZA | {ALIF_MAQSURA: YA},
    "bare": _NO_HAMZA | {ALIF_MAQSURA: YA, HAMZA: "", "ئ": YA, "ؤ": "و", "ة": "ه"},
}

_FORM_TABLES = {form: str.maketrans(replacements) for form, replacements in FORMS.items()}
_MARK_DELETION = str.maketrans("", "", MARKS)
_SPELLING_TABLE = str.maketrans(TO_HEBREW | dict.fromkeys(MARKS, ""))
_FINAL_TABLE = str.maketrans({final: letter for letter, final in FINAL_FORMS.items()})
VARIANT_LETTERS = {
    "\N{ARABIC LETTER ALEF WASLA}": ALIF,
    "\N{ARABIC LETTER FARSI YEH}": YA,
    "\N{ARABIC LETTER KEHEH}": "ك",
}
_NOT_IN_PAPER_FORM = VOWELS + "\N{ARABIC TATWEEL}\N{ARABIC LETTER SUPERSCRIPT ALEF}"
_TANWIN_THEN_SHADDA = re.compile(f"([{TANWIN}])+{SHADDA}")
_REPEATED_MARK = re.compile(f"([{SHADDA}{TANWIN}])\\1+")
_LETTER_SEGMENT = re.compile(f"{HAMZA}?[^{HAMZA}{MARKS}][{HAMZA}{MARKS}]*")


def normalize_to_paper_form(arabic: str) -> str:
    """Normalize Arabic text to the orthography that the transliterator writes.

    Args:
        arabic: Any text.

    Returns:
        The text without vowels, sukun or tatweel, with shadda on its consonant and fathatan on its alif.
    """
    for dropped in _NOT_IN_PAPER_FORM:
        arabic = arabic.replace(dropped, "")
    arabic = unicodedata.normalize("NFKC", arabic)
    for variant, letter in VARIANT_LETTERS.items():
        arabic = arabic.replace(variant, letter)
    arabic = _TANWIN_THEN_SHADDA.sub(SHADDA + r"\1", arabic).replace(LAM + ALIF + SHADDA, LAM + SHADDA + ALIF)
    for seat in (ALIF, ALIF_MAQSURA):
        arabic = arabic.replace(FATHATAN + seat, seat + FATHATAN)
    return _REPEATED_MARK.sub(r"\1", arabic)


def reduce_to_form(reading: str, form: str) -> str:
    """Convert a `reading` in paper form to `form`, which is a key of `FORMS`.

    Args:
        reading: A reading in Arabic script.
        form: The target form.

    Returns:
        The reading without the distinctions that `form` does not record.
    """
    return reading.translate(_FORM_TABLES[form])


def replace_final_forms(hebrew: str) -> str:
    """Return `hebrew` with each final letter form replaced by the medial one.

    Args:
        hebrew: Text in Hebrew script.

    Returns:
        A string of the same length.
    """
    return hebrew.translate(_FINAL_TABLE)


def map_to_hebrew(arabic: str) -> str:
    """Convert `arabic` to dotted Hebrew letters by the letter table, without marks or final forms.

    Args:
        arabic: Text in Arabic script.

    Returns:
        The normalized Hebrew-script spelling.
    """
    return arabic.translate(_SPELLING_TABLE)


def strip_marks(text: str) -> str:
    """Return `text` without vowels, shadda and tanwin.

    Args:
        text: Arabic text.

    Returns:
        The remaining characters, in order.
    """
    return text.translate(_MARK_DELETION)


def strip_dot_marks(spelling: str) -> str:
    """Return `spelling` without its dots and gershayim.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        The letters alone.
    """
    return spelling.replace(DOT, "").replace(GERSHAYIM, "")


def get_standard_letters(reading: str) -> str:
    """Return the bare Hebrew letters that the letter table gives an Arabic `reading`.

    Args:
        reading: A reading in Arabic script.

    Returns:
        The letter-by-letter conversion.
    """
    return strip_dot_marks(map_to_hebrew(reading))


def map_to_arabic(spelling: str) -> str:
    """Convert `spelling` to Arabic letters by the letter table.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        The Arabic letters, without hamza or marks.
    """
    for hebrew, arabic in DOTTED_LETTERS.items():
        spelling = spelling.replace(hebrew + DOT, arabic)
    return "".join(PLAIN_LETTERS.get(letter, letter) for letter in strip_dot_marks(spelling))


def split_reading(letters: str, reading: str) -> list[str]:
    """Align a reading with the letters of its source word.

    Args:
        letters: Hebrew letters, without dots or final forms.
        reading: Their reading in Arabic script.

    Returns:
        One segment for each letter. The segments concatenate to `reading`, and some may be empty.
    """
    segments = _LETTER_SEGMENT.findall(reading)
    expected_letters = get_standard_letters(reading)
    if "".join(segments) != reading or len(segments) != len(expected_letters):
        return [reading] + [""] * (len(letters) - 1)
    if len(segments) == len(letters):
        return segments
    aligned_segments = [""] * len(letters)
    opcodes = SequenceMatcher(None, letters, expected_letters, autojunk=False).get_opcodes()
    for _, letter_start, letter_stop, segment_start, segment_stop in opcodes:
        for offset, segment in enumerate(segments[segment_start:segment_stop]):
            # A letter that the source omits is attached to the preceding one.
            aligned_segments[max(min(letter_start + offset, letter_stop - 1), 0)] += segment
    return aligned_segments
