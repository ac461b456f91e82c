"""Write Hebrew and Aramaic words in Arabic script by their sound."""

import re
from functools import lru_cache

from .text_hebrew import APOSTROPHES, DOUBLE_QUOTES, decompose_ligatures, normalize_hebrew_word
from .text_letters import ALIF, PLAIN_LETTERS, SHADDA, VOWELS, YA, map_to_arabic, replace_final_forms
from .text_windows import BRACKETS, INVISIBLE

_FATHA, _DAMMA, _KASRA, _SUKUN = tuple(VOWELS)
_WAW = "\N{ARABIC LETTER WAW}"
_DAGESH = "\N{HEBREW POINT DAGESH OR MAPIQ}"
_SIN_DOT = "\N{HEBREW POINT SIN DOT}"
_SHEVA = "\N{HEBREW POINT SHEVA}"
_HOLAM = "\N{HEBREW POINT HOLAM}"
# Arabic has no e or o, so they are written as i and u.
_VOWEL_SOUNDS = {
    _SHEVA: _SUKUN,
    "\N{HEBREW POINT HATAF SEGOL}": _KASRA,
    "\N{HEBREW POINT HATAF PATAH}": _FATHA,
    "\N{HEBREW POINT HATAF QAMATS}": _DAMMA,
    "\N{HEBREW POINT HIRIQ}": _KASRA,
    "\N{HEBREW POINT TSERE}": _KASRA + YA,
    "\N{HEBREW POINT SEGOL}": _KASRA,
    "\N{HEBREW POINT PATAH}": _FATHA,
    "\N{HEBREW POINT QAMATS}": _FATHA + ALIF,
    "\N{HEBREW POINT QAMATS QATAN}": _DAMMA,
    _HOLAM: _DAMMA + _WAW,
    "\N{HEBREW POINT HOLAM HASER FOR VAV}": _DAMMA + _WAW,
    "\N{HEBREW POINT QUBUTS}": _DAMMA,
}
_STOPS = PLAIN_LETTERS | {"ג": "ج"}
_SPIRANTS = {"ג": "غ", "כ": "خ", "ת": "ث"}
_HAMZA_SEATS = {_FATHA: "أ", _DAMMA: "ؤ", _KASRA: "ئ"}
_LETTER_WITH_SIGNS = re.compile("([א-ת])([^א-ת]*)")
_KEPT_SIGN = re.compile(f"[\\s\\d.\\-\N{HEBREW PUNCTUATION MAQAF}{BRACKETS}{INVISIBLE}{APOSTROPHES}{DOUBLE_QUOTES}]")
_LAYOUT_CHARACTER = re.compile(f"[\\s{BRACKETS}{INVISIBLE}]")
# The divine name is read as Adonai, however it is spelled.
_DIVINE_NAME = re.compile("(ו?[בכלמ]?)(?:יהוה|י['\"]?[יו]['\"]?י?'?|ה')")
_ADONAI = "أدوناي"


def _transcribe_unpointed(letters: str) -> list[str]:
    sounds = []
    for index, letter in enumerate(letters):
        previous = letters[index - 1] if index else ""
        following = letters[index + 1 : index + 2]
        sound = _STOPS[letter]
        if letter == "כ" and index and (not following or (index > 1 and previous in "וי")):
            sound = _SPIRANTS[letter]
        elif letter == "א" and (not index or letters[:index] == "ו") and following:
            sound = "إ" if following == "י" else "أ"
        elif letter == "א" and following == "י" and index + 2 < len(letters):
            sound = "ئ"
        elif letter == previous == "ו" and index > 1:
            sound = ""
        sounds.append(sound)
    return sounds


def _transcribe_pointed(letters: str, signs: list[str]) -> list[str]:
    sounds: list[str] = []
    for index, (letter, points) in enumerate(zip(letters, signs, strict=True)):
        vowel = next((_VOWEL_SOUNDS[point] for point in points if point in _VOWEL_SOUNDS), "")
        previous = next((sound for sound in reversed(sounds) if sound), "")
        follows_vowel = len(previous.replace(SHADDA, "")) > 1 and not previous.endswith(_SUKUN)
        is_last = index == len(letters) - 1
        if vowel == _SUKUN and (index == 0 or is_last):
            vowel = "" if is_last else _KASRA

        if letter == "ו" and not follows_vowel and (_HOLAM in points or (_DAGESH in points and not vowel)):
            sounds.append((_DAMMA if index else "أ" + _DAMMA) + _WAW)
        elif (
            letter in "אוי" and not vowel and previous.endswith((ALIF, _WAW, YA)) and not (is_last and letter != "א")
        ) or (letter == "י" and not vowel and previous.endswith(YA)):
            sounds.append("")
        elif letter == "א" and index == 0:
            sounds.append(("إ" if vowel.startswith(_KASRA) else "أ") + vowel)
        elif letter == "א":
            sounds.append(_HAMZA_SEATS.get(vowel[:1], "ئ" if not is_last else ALIF) + vowel)
        elif is_last and letter in "חע" and vowel == _FATHA:
            # The furtive patah sounds before its consonant.
            sounds.append(ALIF + _STOPS[letter])
        else:
            consonant = "س" if _SIN_DOT in points else _STOPS[letter]
            if _DAGESH not in points and index:
                consonant = _SPIRANTS.get(letter, consonant)
            is_doubled = _DAGESH in points and follows_vowel and letter != "ה"
            sounds.append(consonant + SHADDA * is_doubled + vowel)
    return sounds


@lru_cache(maxsize=1 << 16)
def transcribe_hebrew_word(word: str, prefix_length: int = 0) -> str:
    """Transcribe a Hebrew or Aramaic word.

    Args:
        word: The word as typed. Its vowel points become Arabic vowel marks and vowel letters.
        prefix_length: The number of initial letters that are Arabic, such as the article.

    Returns:
        The word in Arabic script, with its brackets and abbreviation signs.
    """
    if divine_name := _DIVINE_NAME.fullmatch(normalize_hebrew_word(word)):
        return map_to_arabic(divine_name[1]) + _ADONAI + "".join(_LAYOUT_CHARACTER.findall(word))
    decomposed = replace_final_forms(decompose_ligatures(word))
    pairs = _LETTER_WITH_SIGNS.findall(decomposed)
    letters = "".join(letter for letter, _ in pairs)
    signs = [letter_signs for _, letter_signs in pairs]

    sounds = [PLAIN_LETTERS[letter] for letter in letters[:prefix_length]]
    # Holam alone may be a dot, and hiriq alone the mark of a doubtful letter.
    if len(_VOWEL_SOUNDS.keys() & set(decomposed) - {_HOLAM, "\N{HEBREW POINT HIRIQ}"}) or _DAGESH in decomposed:
        sounds += _transcribe_pointed(letters[prefix_length:], signs[prefix_length:])
    else:
        sounds += _transcribe_unpointed(letters[prefix_length:])
    kept_signs = ("".join(_KEPT_SIGN.findall(letter_signs)) for letter_signs in signs)
    return "".join(map(str.__add__, sounds, kept_signs))
