"""Convert a vocalised Arabic word to phonemes, independently of the romanization scheme.

Each phoneme is one character: the DMG letter, or one of the symbols defined below.
"""

import re

from ..modeling.text_arabic import DAMMA, FATHA, KASRA, SHADDA_BIT, SUKUN, VOWEL_BITS

HAMZA = "ʾ"
ALIF_MAQSURA = "á"
TA_MARBUTA = "T"
NUNATION = "N"
# Precedes the helping vowel of hamzat al-wasl.
WASLA = "^"
SHORT_VOWELS = "aiu"
VOWELS = SHORT_VOWELS + "āīū" + ALIF_MAQSURA

_CONSONANTS = {
    "ب": "b",
    "ت": "t",
    "ث": "ṯ",
    "ج": "ǧ",
    "ح": "ḥ",
    "خ": "ḫ",
    "د": "d",
    "ذ": "ḏ",
    "ر": "r",
    "ز": "z",
    "س": "s",
    "ش": "š",
    "ص": "ṣ",
    "ض": "ḍ",
    "ط": "ṭ",
    "ظ": "ẓ",
    "ع": "ʿ",
    "غ": "ġ",
    "ف": "f",
    "ق": "q",
    "ك": "k",
    "ل": "l",
    "م": "m",
    "ن": "n",
    "ه": "h",
    "و": "w",
    "ي": "y",
    "ى": "y",
    "ة": TA_MARBUTA,
} | dict.fromkeys("ءأإؤئا", HAMZA)
# Indexed by the vowel bits of a mark class.
_VOWEL_PHONEMES = ("", "a", "u", "i", "", "a" + NUNATION, "u" + NUNATION, "i" + NUNATION)

_PARTICLES = "^[وف]?[بكل]?"
_PARTICLES_BEFORE_WASLA = re.compile("[وف]|[وف]?[بكل]")
# Each match ends at a letter whose long a is not written.
_UNWRITTEN_LONG_A = re.compile(
    _PARTICLES + "(?:[أا]?ه(?=ذ[اهي]$|ذ[اي]ن$|ؤلاء?$|كذا$|هنا$)|ذ(?=لك(?:ما?|ن)?$)|[أا]ول(?=[ئي]ك$)|"
    "(?:ال|ل)?(?:إل(?=ه(?:ي?ة?|ي?ات|ا|ك|كم|نا|هم?)$)|سم(?=وات$))|(?:ال|ل)رحم(?=ن$)|[إا]سح(?=ق$)|[إا]سم(?=عيل$)|"
    "[إا]بر(?=هيم$)|ه(?=رون$)|سليم(?=ن$))|^[وف]?ل(?=كن(?:ه|ها|هما?|ي|ني|ا|نا|ك|كم)?$)"
)
# Each match ends at a letter that is written and not pronounced.
_SILENT_LETTER = re.compile(
    _PARTICLES + "(?:[أا]و(?=ل[ئي]ك$|لو$|لات$|لاء$)|"
    "(?:ال|ل|ثلا?ث|[أا]ربع|خمس|ست|سبع|ثمان|تسع)?ما(?=ئ(?:ة|تا|تي|تان|تين)$))"
)
_NAME_WITH_SILENT_WAW = re.compile(_PARTICLES + "عمرو$")


def _is_wasla(letters: str, marks: bytes, index: int) -> bool:
    """Return whether the alif at `index` is hamzat al-wasl, at the start of the word or after its particles."""
    if index + 1 >= len(letters) or (index and not _PARTICLES_BEFORE_WASLA.fullmatch(letters[:index])):
        return False
    next_letter = letters[index + 1]
    next_marks = marks[index + 1]
    if index == 0:
        # An alif with fatha stands for an unwritten hamza, unless it begins the article.
        return marks[0] & VOWEL_BITS == 0 or next_letter == "ل" or (marks[0] != FATHA and next_marks == SUKUN)
    if marks[index] & VOWEL_BITS:
        return False
    if next_marks & SHADDA_BIT:
        return next_letter in "لتدط"
    is_article_before_wasla = next_marks == KASRA and letters[index + 1 : index + 3] == "لا"
    return next_marks in (0, SUKUN) or is_article_before_wasla or marks[index - 1] == KASRA


def _get_helping_vowel(letters: str, marks: bytes, index: int) -> str:
    if vowel := _VOWEL_PHONEMES[marks[index] & VOWEL_BITS][:1]:
        return vowel
    following = letters[index + 1 :]
    # The lam of iltaqā is a radical: the article would double the ta.
    is_form_eight = following.startswith("لت") and marks[index + 1] == SUKUN and not marks[index + 2] & SHADDA_BIT
    if following.startswith("ل") and not is_form_eight:
        return "a"
    stem_vowels = [mark & VOWEL_BITS for mark in marks[index + 1 :] if FATHA <= mark & VOWEL_BITS <= KASRA]
    is_noun = following.startswith(("بن", "سم", "مر"))
    return "u" if stem_vowels[:1] == [DAMMA] and not is_noun else "i"


def _lengthen_vowel(phonemes: list[str], long_vowel: str) -> None:
    """Move the previous letter's short vowel to a new letter as `long_vowel`."""
    if phonemes:
        phonemes[-1] = phonemes[-1].rstrip(SHORT_VOWELS)
    phonemes.append(long_vowel)


def convert_to_phonemes(letters: str, marks: bytes, dagger_alif_indices: frozenset[int] = frozenset()) -> list[str]:
    """Read a vocalised word letter by letter.

    Args:
        letters: The word's letters.
        marks: The mark class of each letter.
        dagger_alif_indices: The indices of the letters that carry a dagger alif.

    Returns:
        The phonemes of each letter, which are empty for a silent letter.
    """
    long_a_indices = set(dagger_alif_indices)
    match = _UNWRITTEN_LONG_A.match(letters)
    if match and marks[match.end() - 1] & VOWEL_BITS in (0, FATHA):
        long_a_indices.add(match.end() - 1)
    silent_index = match.end() - 1 if (match := _SILENT_LETTER.match(letters)) else -1
    if _NAME_WITH_SILENT_WAW.match(letters) and marks[-3] == SUKUN:
        silent_index = len(letters) - 1

    phonemes: list[str] = []
    for index, letter in enumerate(letters):
        vowel = _VOWEL_PHONEMES[marks[index] & VOWEL_BITS]
        is_doubled = bool(marks[index] & SHADDA_BIT)
        is_bare = not vowel and not is_doubled
        is_last = index == len(letters) - 1
        previous = phonemes[-1] if phonemes else ""
        previous_is_unmarked = index > 0 and not marks[index - 1] & VOWEL_BITS and previous[-1:] not in VOWELS

        if index == silent_index:
            phonemes.append("")
        elif letter == "آ":
            phonemes.append(HAMZA + "ā")
        elif letter == "ا" and _is_wasla(letters, marks, index):
            phonemes.append(WASLA + _get_helping_vowel(letters, marks, index))
        elif letter == "ا" and is_bare and index:
            if previous.endswith(NUNATION) or (is_last and previous in ("ū", "w")):
                phonemes.append("")
            elif previous == "li" and not is_last:
                phonemes.append(WASLA + "i")
            else:
                _lengthen_vowel(phonemes, "ā")
        elif letter in "ىي" and is_bare and previous.endswith(NUNATION):
            phonemes.append("")
        elif (letter == "ى" and is_bare and not previous.endswith("i") and marks[index] != SUKUN) or (
            letter == "ي" and is_last and marks[index] == 0 and previous.endswith("a")
        ):
            _lengthen_vowel(phonemes, ALIF_MAQSURA)
        elif letter in "ىي" and is_bare and (previous.endswith("i") or previous_is_unmarked):
            _lengthen_vowel(phonemes, "ī")
        elif letter == "و" and is_bare and (previous.endswith("u") or previous_is_unmarked):
            _lengthen_vowel(phonemes, "ū")
        else:
            if index in long_a_indices:
                vowel = "ā"
            elif letter == "إ" and not vowel:
                vowel = "i"
            consonant = _CONSONANTS.get(letter, letter)
            # A shadda on the first letter marks assimilation to the previous word.
            phonemes.append(consonant * (2 if is_doubled and index else 1) + vowel)
    return phonemes
