"""The hashed keys by which a typed word is compared with a word of the Bible."""

import re
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from ..modeling.text_hebrew import normalize_hebrew_word
from ..modeling.text_letters import DOT, strip_dot_marks

_CACHE_SIZE = 1 << 17
# Stands for every spelling of the divine name. Its letters are neither prefixes nor vowel letters.
_DIVINE_NAME = "YHWH"
_DIVINE_NAME_SPELLINGS = re.compile("([ופ]?[בכלמשד]?)(?:יהוה|ידוד|י['\"]*[יו]['\"]*י?'?|אדו?ני|השמ|[הדי]')|()ה")
_SUBSTITUTED_LETTERS = re.compile("(?<=אל)ק(?=י(?:|מ|כ|כמ|נו|ו|המ)$)|(?<=אלו)ק(?=י(?:|מ|כ|כמ|נו|ו|המ)$)")
_ABBREVIATED_ISRAEL = re.compile("(?<=יש)(?:רא?)?'$")
# Hebrew, Aramaic and Arabic prefixes, as long as two letters remain.
_PREFIXES = re.compile("(?:אל|[בכלמשהדפ])*(?=..)|")


class WordKeys(NamedTuple):
    """Hashes of a word at decreasing levels of detail.

    Attributes:
        exact: Of all its letters.
        skeleton: Of its letters without inner vav and yod, which plene spelling adds.
        stem: Of its letters without any vav or yod, and without the letters that can be prefixes.
        initials: Of its first two letters, which an abbreviation keeps.
        length: The number of its letters.
    """

    exact: int
    skeleton: int
    stem: int
    initials: int
    length: int


def _hash_letters(letters: str) -> int:
    return crc32(letters.encode())


def _get_canonical_letters(word: str) -> str:
    spelling = normalize_hebrew_word(word)
    if match := _DIVINE_NAME_SPELLINGS.fullmatch(spelling):
        return (match[1] or "") + _DIVINE_NAME
    if "ק" in spelling:
        spelling = _SUBSTITUTED_LETTERS.sub("ה", spelling)
    if spelling.endswith(DOT):
        spelling = _ABBREVIATED_ISRAEL.sub("ראל", spelling)
    return strip_dot_marks(spelling)


def _remove_vowel_letters(letters: str) -> str:
    return letters.replace("ו", "").replace("י", "")


@lru_cache(maxsize=_CACHE_SIZE)
def compute_stem_key(word: str) -> int:
    """Return `compute_word_keys(word).stem`, which is the only key that every word of a text needs.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        A hash of the word's consonants without prefixes.
    """
    consonants = _remove_vowel_letters(_get_canonical_letters(word))
    return _hash_letters(_PREFIXES.sub("", consonants, count=1))


@lru_cache(maxsize=_CACHE_SIZE)
def compute_word_keys(word: str) -> WordKeys:
    """Compute the keys of a word.

    Args:
        word: A match of `HEBREW_WORD`, with any brackets, points and abbreviation signs.

    Returns:
        The keys. All spellings of the divine name have the same ones.
    """
    letters = _get_canonical_letters(word)
    skeleton = letters[0] + _remove_vowel_letters(letters[1:-1]) + letters[1:][-1:]
    return WordKeys(
        exact=_hash_letters(letters),
        skeleton=_hash_letters(skeleton),
        stem=compute_stem_key(word),
        initials=_hash_letters(letters[:2]),
        length=len(letters),
    )
