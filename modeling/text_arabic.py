"""Find and normalize the words of Arabic text, parse their marks, and insert marks into them."""

import re
import unicodedata
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from .text_letters import ALIF, ALIF_MAQSURA, ARABIC_LETTERS, LAM, MARKS, SHADDA, TANWIN, VARIANT_LETTERS, VOWELS
from .text_windows import BRACKETS, INVISIBLE, SPAN_SEPARATOR

# A letter's marks are one of 16 classes: its vowel's number (0 for none), plus SHADDA_BIT for shadda.
FATHA, DAMMA, KASRA, SUKUN, FATHATAN, DAMMATAN, KASRATAN = range(1, 8)
VOWEL_BITS = 0b0111
SHADDA_BIT = 0b1000
MARK_CLASSES = [shadda + vowel for shadda in ("", SHADDA) for vowel in ("", *VOWELS, *TANWIN)]
_CLASS_BY_MARK = {mark: MARK_CLASSES.index(mark) for mark in MARKS}

_HAMZA_MARKS = "\u0653-\u0655"
_COMBINING = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed\u0640\u034f"
_PRESENTATION_FORMS = "\ufb50-\ufbb1\ufbd3-\ufc5d\ufc64-\ufcf1\ufcf5-\ufd3b\ufdf2\ufe80-\ufefc"
_LETTER = f"[{ARABIC_LETTERS}\u063b-\u063f\u066e\u066f\u0671-\u06d3\u06d5{_PRESENTATION_FORMS}]"
ARABIC_WORD = re.compile(
    f"({_LETTER}(?:[{_COMBINING}{BRACKETS}{INVISIBLE}]{{0,40}}+{_LETTER}){{0,39}}+(?:[\\]{SPAN_SEPARATOR}]{{0,3}}[{_COMBINING}])*+)"
)
_FIRST_PRESENTATION_FORM = "\ufb50"
_TYPED_LETTER = re.compile(f"({_LETTER}[{_HAMZA_MARKS}{SHADDA}]*)")
_HAMZA_MARK = re.compile(f"[{_HAMZA_MARKS}]")
_PLAIN_WORD = re.compile(f"[{ARABIC_LETTERS}]+")
_PLAIN_LETTER = re.compile(f"([{ARABIC_LETTERS}])([{MARKS}]*)")
_MARKED_WORD = re.compile(f"[{ARABIC_LETTERS}{MARKS}]+")
_VARIANT_TABLE = str.maketrans(VARIANT_LETTERS | {"پ": "ب", "چ": "ج", "ژ": "ز", "ڤ": "ف", "گ": "ك", "ھ": "ه", "ہ": "ه"})

# Writers confuse the letters of each group.
CONFUSABLE_LETTERS = ("اأإآ", "يى", "هة")
_LOOKUP_KEY_TABLE = str.maketrans({letter: group[0] for group in CONFUSABLE_LETTERS for letter in group})

_DAGGER_ALIF = "\N{ARABIC LETTER SUPERSCRIPT ALEF}"
_ALLAH_LIGATURE = "\N{ARABIC LIGATURE ALLAH ISOLATED FORM}"
# The words whose standard spelling has no alif for a long ā. In any other word, a dagger alif stands for an alif.
_DEFECTIVE_SPELLING = re.compile("ه(?:ذ|كذ|ؤل|هن)|ذلك|لكن|[لاإ]له|رحمن|ولئك|^طه$")

_ARTICLE = re.compile("[وفبكتأ]{0,3}ال(?=.)|[وفأ]{0,2}لل(?=.)")
# Long vowels and seats have no mark, and one style omits the kasra under a word's first hamza.
_OPTIONAL_VOWEL = re.compile("[اآى]|(?<=.)[وي]|^إ")
_ONE_LETTER_WORDS = "وفبلكأ"


class Spelling(NamedTuple):
    """A normalized word: its plain letters, and for each letter an index into `MARK_CLASSES`."""

    letters: str
    marks: bytes


class _Grapheme(NamedTuple):
    """One typed letter or ligature, with its marks."""

    letters: str
    mark_class: int
    carrier_index: int  # the one of `letters` that the marks belong to
    insertion_offset: int  # where in the word new marks go
    has_dagger_alif: bool


@lru_cache(maxsize=256)
def _classify_marks(marks: str) -> int:
    vowels = [_CLASS_BY_MARK[mark] for mark in marks if mark in MARKS and mark != SHADDA]
    vowel = vowels[-1] if vowels else 0
    return vowel | SHADDA_BIT if SHADDA in marks else vowel


def _expand_dagger_alifs(graphemes: list[_Grapheme]) -> list[_Grapheme]:
    """Respell the letters that have a dagger alif in standard orthography, which is what the lexicon holds."""
    letters = "".join(grapheme.letters for grapheme in graphemes)
    is_standard = _DEFECTIVE_SPELLING.search(letters) is not None
    expanded = []
    for grapheme, following in zip_longest(graphemes, graphemes[1:]):
        if not grapheme.has_dagger_alif:
            expanded.append(grapheme)
        elif grapheme.letters.endswith(ALIF) or (grapheme.letters in (ALIF_MAQSURA, "ي") and following is None):
            # The letter already is the long vowel.
            expanded.append(grapheme._replace(has_dagger_alif=False))
        elif grapheme.letters == ALIF_MAQSURA or (grapheme.letters == "و" and following and following.letters == "ة"):
            # The letter is only the seat of the long vowel.
            expanded.append(grapheme._replace(letters=ALIF, has_dagger_alif=False))
        else:
            expanded.append(grapheme if is_standard else grapheme._replace(letters=grapheme.letters + ALIF))
    return expanded


def _split_graphemes(word: str) -> list[_Grapheme]:
    graphemes: list[_Grapheme] = []
    offset = 0
    parts = _TYPED_LETTER.split(word)
    for head, tail in zip(parts[1::2], parts[2::2], strict=True):
        letters = unicodedata.normalize("NFKC", head[0]).translate(_VARIANT_TABLE)
        if hamza := _HAMZA_MARK.search(head + tail):
            letters = unicodedata.normalize("NFC", letters.replace(ALIF_MAQSURA, "ي") + hamza.group())
        letters = "".join(filter(str.isalpha, letters))
        if head[0] == _ALLAH_LIGATURE and graphemes:
            # Many fonts draw the ligature without its alif, so writers type that letter, or the preposition, before it.
            letters = {ALIF: "لله", LAM: "له"}.get(graphemes[-1].letters, letters)
        ends_in_long_vowel = len(letters) > 1 and letters.endswith((ALIF, ALIF_MAQSURA, "آ"))
        carrier_index = len(letters) - 2 if ends_in_long_vowel else len(letters) - 1
        mark_class = _classify_marks(head[1:] + tail)
        graphemes.append(_Grapheme(letters, mark_class, carrier_index, offset + len(head), _DAGGER_ALIF in tail))
        offset += len(head) + len(tail)
    return _expand_dagger_alifs(graphemes) if _DAGGER_ALIF in word else graphemes


@lru_cache(maxsize=1 << 17)
def parse_arabic_word(word: str) -> Spelling:
    """Separate a word's letters from its marks.

    Args:
        word: A match of `ARABIC_WORD`.

    Returns:
        Its letters in their plain forms, with each mark on the letter where it was typed.
    """
    if _PLAIN_WORD.fullmatch(word):
        return Spelling(word, bytes(len(word)))
    if _MARKED_WORD.fullmatch(word):
        letters, marks = zip(*_PLAIN_LETTER.findall(word), strict=True)
        return Spelling("".join(letters), bytes(map(_classify_marks, marks)))
    graphemes = _split_graphemes(word)
    mark_classes = bytes(
        grapheme.mark_class if index == grapheme.carrier_index else 0
        for grapheme in graphemes
        for index in range(len(grapheme.letters))
    )
    return Spelling("".join(grapheme.letters for grapheme in graphemes), mark_classes)


def _interleave_marks(letters: str, marks: bytes) -> str:
    return "".join([letter + MARK_CLASSES[mark_class] for letter, mark_class in zip(letters, marks, strict=True)])


def render_spelling(spelling: Spelling) -> str:
    """Return the letters of `spelling`, each followed by its marks.

    Args:
        spelling: Arabic letters and their mark classes.

    Returns:
        The vocalised word.
    """
    return _interleave_marks(*spelling)


def get_lookup_key(letters: str) -> str:
    """Return `letters` with each replaced by the first of its group in `CONFUSABLE_LETTERS`.

    Args:
        letters: Arabic letters without marks.

    Returns:
        A key of the same length.
    """
    return letters.translate(_LOOKUP_KEY_TABLE)


def get_arabic_article_length(letters: str) -> int:
    """Return the number of initial `letters` that are spelt like the article and its particles, or 0.

    Args:
        letters: The letters of one Arabic word, without marks.

    Returns:
        The length of the prefix.
    """
    article = _ARTICLE.match(letters)
    return article.end() if article else 0


def _move_marks_from_alifs(spelling: Spelling) -> Spelling:
    """Move the marks that were typed on an alif, but belong to the preceding letter."""
    if not any(spelling.marks):
        return spelling
    letters = spelling.letters
    marks = bytearray(spelling.marks)
    for index in range(1, len(letters)):
        if not marks[index] or letters[index] not in (ALIF, ALIF_MAQSURA):
            continue
        previous = index - 1
        follows_lam = letters[previous] == LAM
        if follows_lam:
            marks[previous] |= marks[index] & SHADDA_BIT
            marks[index] &= VOWEL_BITS
        previous_vowel = marks[previous] & VOWEL_BITS
        is_tanwin = marks[index] & VOWEL_BITS == FATHATAN and previous_vowel <= FATHA
        is_fatha_of_lam = (
            follows_lam and marks[index] == FATHA and not previous_vowel and get_arabic_article_length(letters) != index
        )
        if is_tanwin or is_fatha_of_lam:
            marks[previous] = marks[previous] & SHADDA_BIT | marks[index]
            marks[index] = 0
    return Spelling(letters, bytes(marks))


@lru_cache(maxsize=1 << 17)
def normalize_arabic_word(word: str) -> Spelling:
    """Convert a word to its spelling, which is what the network reads.

    Args:
        word: A match of `ARABIC_WORD`.

    Returns:
        The result of `parse_arabic_word`, with marks that were typed on an alif for the preceding letter moved to it,
        and with the fatha that a dagger alif implies.
    """
    spelling = _move_marks_from_alifs(parse_arabic_word(word))
    if _DAGGER_ALIF not in word:
        return spelling
    marks = bytearray(spelling.marks)
    letter_count = 0
    for grapheme in _split_graphemes(word):
        index = letter_count + grapheme.carrier_index
        if grapheme.has_dagger_alif and not marks[index] & VOWEL_BITS:
            marks[index] |= FATHA
        letter_count += len(grapheme.letters)
    return Spelling(spelling.letters, bytes(marks))


@lru_cache(maxsize=1 << 17)
def get_required_vowel_mask(letters: str) -> bytes:
    """Find the letters that always have a vowel or sukun in fully vocalised text.

    Args:
        letters: A word's plain letters.

    Returns:
        1 for each such letter, and 0 for the others and for a single letter that is not a word.
    """
    if len(letters) == 1:
        return bytes([letters in _ONE_LETTER_WORDS])
    mask = bytearray(map("-".__ne__, _OPTIONAL_VOWEL.sub("-", letters)))
    if article_length := get_arabic_article_length(letters):
        mask[article_length - 1] = 0
    if not any(mask) and (stem := letters.rstrip("اآى")):
        mask[len(stem) - 1] = 1
    return bytes(mask)


def is_fully_vocalised(spelling: Spelling, writable_mask: bytes | None = None) -> bool:
    """Test whether a word is complete.

    Args:
        spelling: The word.
        writable_mask: The result of `get_writable_mask`. Letters that cannot take a mark are ignored.

    Returns:
        Whether every letter that requires a vowel or sukun, or has a shadda, has one.
    """
    writable_mask = writable_mask or b"\1" * len(spelling.marks)
    required_mask = get_required_vowel_mask(spelling.letters)
    return all(
        marks & VOWEL_BITS
        for marks, is_required, is_writable in zip(spelling.marks, required_mask, writable_mask, strict=True)
        if is_writable and (is_required or marks)
    )


def get_writable_mask(word: str) -> bytes | None:
    """Find the letters on which a mark can be inserted.

    Args:
        word: A match of `ARABIC_WORD`.

    Returns:
        0 for each letter inside a ligature and 1 for the others, or None if `word` has no presentation form.
    """
    if max(word) < _FIRST_PRESENTATION_FORM:
        return None
    return bytes(
        index == grapheme.carrier_index for grapheme in _split_graphemes(word) for index in range(len(grapheme.letters))
    )


@lru_cache(maxsize=1 << 17)
def add_marks(word: str, marks: bytes) -> str:
    """Insert marks into a word, without removing or moving any character.

    Args:
        word: A match of `ARABIC_WORD`.
        marks: A mark class for each letter of its spelling.

    Returns:
        `word` with each vowel or shadda of `marks` whose letter does not have one yet.
    """
    if _PLAIN_WORD.fullmatch(word):
        return _interleave_marks(word, marks)
    typed_marks = _move_marks_from_alifs(parse_arabic_word(word)).marks
    parts = []
    offset = 0
    letter_count = 0
    for grapheme in _split_graphemes(word):
        index = letter_count + grapheme.carrier_index
        # A mark that normalization moved to the preceding letter still occupies this one.
        existing = typed_marks[index] | grapheme.mark_class
        occupied_bits = existing & SHADDA_BIT | (VOWEL_BITS if existing & VOWEL_BITS else 0)
        parts.append(word[offset : grapheme.insertion_offset] + MARK_CLASSES[marks[index] & ~occupied_bits])
        offset = grapheme.insertion_offset
        letter_count += len(grapheme.letters)
    return "".join(parts) + word[offset:]


_GAP_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?<![.])(?<![.] )[.](?! ?[.])",
        r"…|[.] ?[.]",
        r"(?<!\()[?!؟]",
        ":",
        "[,،]",
        "[;؛]",
        r"[({«﴿“](?![?!]\))",
        r"(?<!\([?!])[)}»﴾”]",
        '"',
        "[-–—•*]",
        "[\n\r]",
        r"\d",
        r"[^\W\d_ـ]",
    )
]
GAP_FEATURE_COUNT = len(_GAP_PATTERNS)


@lru_cache(maxsize=1 << 10)
def extract_gap_features(gap: str) -> bytes:
    """Return `GAP_FEATURE_COUNT` flags for the kinds of sign in `gap`. Square brackets are editorial, and set none.

    Args:
        gap: The text between two words.

    Returns:
        One byte, 0 or 1, for each kind of sign.
    """
    return bytes(pattern.search(gap.replace(SPAN_SEPARATOR, "")) is not None for pattern in _GAP_PATTERNS)
