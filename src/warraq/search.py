"""Cross-script search: index keys, query conversion and ranked query readings."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import groupby
from operator import itemgetter

from .modeling.decoding_results import Word
from .modeling.text_arabic import ARABIC_WORD, parse_arabic_word
from .modeling.text_hebrew import HEBREW_WORD, normalize_hebrew_word
from .modeling.text_letters import (
    DOT,
    DOTTED_LETTERS,
    FINAL_FORMS,
    HAMZA,
    PLAIN_LETTERS,
    get_standard_letters,
    map_to_hebrew,
    strip_dot_marks,
)
from .modeling.text_windows import BRACKETS, INVISIBLE

DOT_STYLES = {
    "apostrophe": "'",
    "geresh": "\N{HEBREW PUNCTUATION GERESH}",
    "dot": "\N{COMBINING DOT ABOVE}",
    "rafe": "\N{HEBREW POINT RAFE}",
    "none": "",
}
DOTTED_GIMEL_VALUES = ("jim", "ghayn")

# Keeps a reading whose score was rounded to 0 from tying every path that contains it.
_MIN_READING_SCORE = 1e-4
_LAST_HEBREW_LETTER = re.compile("[א-ת](?=[^א-ת]*$)")
_LAYOUT_CHARACTERS = re.compile(f"([{BRACKETS}{INVISIBLE}]+)")
_TOKEN = re.compile(f"{HEBREW_WORD.pattern}|{ARABIC_WORD.pattern}|[^\\W_\u0590-\u06ff]+")
# A long a that Judeo-Arabic writes with alif and standard Arabic leaves unwritten.
_UNWRITTEN_ALIF = "(?<=אל)א(?=ה)|(?<=ה)א(?=ולא|ולי|ד[אה]$|כדא|הנא)|(?<=ל)א(?=כנ)|(?<=אול)א(?=יכ)"
# Each rule removes one spelling difference between the two scripts.
_NORMALIZATION_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (_UNWRITTEN_ALIF, ""),
        ("(?<=תור)[אי](?=ה$)|(?<=אבר)א(?=הימ)", ""),  # names that keep their Hebrew spelling
        ("^([ופ]?(?:על|חת|מת))א$", "\\1י"),  # alif for alif maqsura, where that collides with no other word
        ("([אוי])\\1+", "\\1"),  # doubled letters, and a hamza seat next to the same letter
        ("(?<=.)וא$", "ו"),  # the alif of the plural
    )
]

# Arabic letters that a Hebrew letter can stand for, in addition to those of the letter table.
_LETTER_VARIANTS = {
    "א": "أإآٱءئؤ",
    "ו": "ؤ",
    "י": "ىئ\N{ARABIC LETTER FARSI YEH}",
    "כ": "\N{ARABIC LETTER KEHEH}",
    "ט": "ض",
    "צ": "ظ",
}
_DOTTED_LETTER_VARIANTS = {
    "ג": "غ",
    "ה": "ه",
    "ט": "ض",
    "צ": "ظ",
}
_FINAL_LETTER_VARIANTS = {
    "א": "ى",
    "י": "ا" + HAMZA,
    "ת": "ة",
}
# Letters that one script may double where the other writes them once.
_DOUBLED_LETTERS = "אוי"
_QUERY_LETTER = re.compile(f"([א-ת])({DOT}?)")
_IGNORED_CHARACTERS = f"[\u064b-\u065f\u0670\N{ARABIC TATWEEL}{BRACKETS}{INVISIBLE}]*"
_TRAILING_MARKS = "[\u064b-\u065f\u0670]*"
_WORD_CHARACTER = "[\\w\u064b-\u065f\u0670]"
_WORD_SEPARATOR = "\\W+"


def _convert_word_to_hebrew(word: str, letter_replacements: dict[int, str], dot_character: str) -> str:
    parts = _LAYOUT_CHARACTERS.split(word)
    for index in range(0, len(parts), 2):
        letters = parse_arabic_word(parts[index]).letters if ARABIC_WORD.search(parts[index]) else ""
        parts[index] = map_to_hebrew(letters.translate(letter_replacements)).replace(DOT, dot_character)
    hebrew = _LAST_HEBREW_LETTER.sub(lambda match: FINAL_FORMS.get(match.group(), match.group()), "".join(parts))
    # A lone hamza has no Hebrew letter and must not be dropped.
    return hebrew or word


def to_judeo_arabic(text: str, *, dot: str = "apostrophe", dotted_gimel: str = "jim", ta_marbuta: bool = False) -> str:
    """Write the Arabic words of a text in Hebrew letters, without vowels or hamza.

    Args:
        text: A string of any length.
        dot: The sign on dotted letters: "apostrophe", "geresh", "dot", "rafe" or "none".
        dotted_gimel: The letter that is written as a dotted gimel: "jim" or "ghayn".
        ta_marbuta: Whether to put the sign on the he that stands for ta marbuta.

    Returns:
        The text with its Arabic words converted and all other characters unchanged.

    Raises:
        ValueError: If `dot` or `dotted_gimel` is not one of the listed values.
    """
    if dot not in DOT_STYLES:
        raise ValueError(f"dot={dot!r} must be one of {', '.join(DOT_STYLES)}")
    if dotted_gimel not in DOTTED_GIMEL_VALUES:
        raise ValueError(f"dotted_gimel={dotted_gimel!r} must be one of {', '.join(DOTTED_GIMEL_VALUES)}")

    letter_replacements = {}
    if dotted_gimel == "ghayn":
        letter_replacements[ord("ج")] = "غ"
        letter_replacements[ord("غ")] = "ج"
    if not ta_marbuta:
        letter_replacements[ord("ة")] = "ه"
    return ARABIC_WORD.sub(
        lambda match: _convert_word_to_hebrew(match.group(), letter_replacements, DOT_STYLES[dot]), text
    )


@lru_cache(maxsize=1 << 16)
def _compute_word_key(word: str) -> str:
    if HEBREW_WORD.match(word):
        key = strip_dot_marks(normalize_hebrew_word(word))
    elif ARABIC_WORD.match(word):
        key = get_standard_letters(parse_arabic_word(word).letters)
    else:
        return unicodedata.normalize("NFKC", word).casefold()
    for pattern, replacement in _NORMALIZATION_RULES:
        key = pattern.sub(replacement, key)
    return key


def search_key(text: str) -> str:
    """Compute an index key that is the same for a text in Hebrew and in Arabic script.

    The key ignores dots, hamza, vowels, brackets and punctuation. Numbers and words in other scripts are case-folded.

    Args:
        text: A string of any length.

    Returns:
        One key for each word, separated by spaces.
    """
    keys = (_compute_word_key(token.group()) for token in _TOKEN.finditer(text))
    return " ".join(key for key in keys if key)


def _get_arabic_letters(letter: str, is_dotted: bool, is_final: bool) -> str:
    if is_dotted and letter in DOTTED_LETTERS:
        return DOTTED_LETTERS[letter] + _DOTTED_LETTER_VARIANTS.get(letter, "")
    letters = PLAIN_LETTERS[letter] + DOTTED_LETTERS.get(letter, "") + _LETTER_VARIANTS.get(letter, "")
    return letters + _FINAL_LETTER_VARIANTS.get(letter, "") if is_final else letters


def _build_word_pattern(word: str) -> str:
    spelling = normalize_hebrew_word(word)
    letters = strip_dot_marks(spelling)
    dots = [bool(dot) for _, dot in _QUERY_LETTER.findall(spelling)]
    optional_indices = {match.start() for match in re.finditer(_UNWRITTEN_ALIF, letters)}
    optional_indices.update(match.start() for match in re.finditer("(?<=אל)ל(?=[דת]י)", letters))

    pattern = ""
    index = 0
    for letter, run in groupby(letters):
        run_length = len(list(run))
        is_repeatable = letter in _DOUBLED_LETTERS
        for step in [run_length] if is_repeatable else [1] * run_length:
            arabic_letters = _get_arabic_letters(letter, dots[index], is_final=index + step == len(letters))
            letter_pattern = f"{_IGNORED_CHARACTERS if index else ''}[{arabic_letters}]"
            min_count = 0 if index in optional_indices else 1
            max_count = max(step, 2) if is_repeatable and index else step
            if (min_count, max_count) == (1, 1):
                pattern += letter_pattern
            else:
                pattern += f"(?:{letter_pattern}){{{min_count},{max_count}}}"
            # Hamza without a seat has no Hebrew letter. After alif it is in the repeated character class.
            if letter != "א":
                pattern += f"(?:{_IGNORED_CHARACTERS}{HAMZA})?"
            index += step
    if letters.endswith("ו"):
        pattern += f"(?:{_IGNORED_CHARACTERS}ا)?"
    return pattern + _TRAILING_MARKS


def to_arabic_regex(query: str, *, whole_words: bool = False) -> re.Pattern[str]:
    """Build a regular expression that matches the Arabic spellings of a Judeo-Arabic query.

    An undotted letter matches both its plain and its dotted value. The pattern allows any hamza, vowel marks, tatweel
    and brackets within a word, and any white space or punctuation between words.

    Args:
        query: One or more words. Words that are not in Hebrew script match literally.
        whole_words: Whether a match must begin and end at a word boundary. By default it can follow a prefix.

    Returns:
        The compiled pattern. Its `pattern` attribute is the source string.

    Raises:
        ValueError: If `query` contains no word.
    """
    tokens = [token.group() for token in _TOKEN.finditer(query)]
    if not tokens:
        raise ValueError(f"query={query!r} contains no word")
    word_patterns = [_build_word_pattern(token) if HEBREW_WORD.match(token) else re.escape(token) for token in tokens]
    pattern = _WORD_SEPARATOR.join(word_patterns)
    if whole_words:
        pattern = f"(?<!{_WORD_CHARACTER}){pattern}(?!{_WORD_CHARACTER})"
    return re.compile(pattern)


def rank_readings(query: str, words: Sequence[Word], count: int) -> list[str]:
    """Combine the readings of a query's words by beam search.

    Args:
        query: The source text.
        words: The transliterator's results for the words of `query`, with their offsets and alternatives.
        count: The beam width, and the maximum number of results.

    Returns:
        Readings of the whole query, in descending order of probability.
    """
    beams = [("", 1.0)]
    offset = 0
    for word in words:
        gap = query[offset : word["start"]]
        offset = word["end"]
        readings = [(word["text"], word["score"])]
        readings += [(alternative["text"], alternative["score"]) for alternative in word["alternatives"]]
        candidates = (
            (prefix + gap + reading, prefix_score * max(reading_score, _MIN_READING_SCORE))
            for prefix, prefix_score in beams
            for reading, reading_score in readings
        )
        beams = nlargest(count, candidates, key=itemgetter(1))
        # Normalizing by the best score prevents underflow on long queries.
        best_score = beams[0][1]
        beams = [(prefix, score / best_score) for prefix, score in beams]
    return [prefix + query[offset:] for prefix, _ in beams]
