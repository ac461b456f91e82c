"""Decide which words, or parts of words, stay in Hebrew script."""

import re

import numpy as np

from .lexicon_articles import HEBREW_BOOK_WEIGHT
from .lexicon_hebrew import HebrewLexicon
from .lexicon_tables import dequantize_counts, hash_keys
from .text_letters import DOT, GERSHAYIM, strip_dot_marks
from .utils_arrays import Array

ARABIC = "arabic"
HEBREW = "hebrew"
MIXED = "mixed"

# The Arabic article, on a stem that has no Arabic dots.
_ARTICLE = re.compile(f"[ופ]?(?:[בכל]?אל|לל)(?=[^{DOT}]{{3,}}$)")
# A stem is Hebrew if it is flagged so this many times as often as it is flagged Arabic.
_MIN_HEBREW_RATIO = 2
# A word with this count in Arabic is read as Arabic, however frequent the Hebrew stem is.
_MAX_ARABIC_COUNT = 12
# Unless it is this many times as frequent in Judeo-Arabic works as in the much larger Arabic corpus.
_MIN_JUDEO_ARABIC_RATIO = 4
# That ratio only shows a Jewish subject if the word has this count in Arabic, as "the Torah" does.
_MIN_COMMON_WORD_COUNT = 200
HEBREW_THRESHOLD = 0.5


def get_hebrew_article_length(spelling: str) -> int:
    """Return the number of letters in the Arabic article that opens `spelling`, with its particles, or 0.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        The length of the prefix.
    """
    article = _ARTICLE.match(spelling)
    return article.end() if article else 0


def _find_mixed_words(spellings: set[str], lexicon: HebrewLexicon) -> list[str]:
    """Find Hebrew words under the Arabic article. The corpora flag whole words, so the network cannot learn these."""
    candidates = list(filter(_ARTICLE.match, spellings))
    if not candidates:
        return []
    stems = [strip_dot_marks(spelling[get_hebrew_article_length(spelling) :]) for spelling in candidates]
    hebrew_count, arabic_count, book_count = dequantize_counts(lexicon.language.find(hash_keys(stems))).T
    hebrew_stem_count = hebrew_count + HEBREW_BOOK_WEIGHT * book_count
    has_hebrew_stem = hebrew_stem_count > _MIN_HEBREW_RATIO * arabic_count + 1

    word_hashes = hash_keys(map(strip_dot_marks, candidates))
    definite_hashes = hash_keys("אל" + stem for stem in stems)
    definite_count = dequantize_counts(lexicon.readings.find(definite_hashes)[:, 0])
    arabic_word_count = dequantize_counts(lexicon.readings.find(word_hashes)[:, 0]) + definite_count
    is_rare_in_arabic = arabic_word_count < np.minimum(hebrew_stem_count / _MIN_HEBREW_RATIO, _MAX_ARABIC_COUNT)
    if lexicon.backoff is not None:  # A format-1 model keeps its results.
        judeo_arabic_count = dequantize_counts(lexicon.language.find(definite_hashes)[:, 1])
        is_judeo_arabic_term = judeo_arabic_count > _MIN_JUDEO_ARABIC_RATIO * (definite_count + 1)
        is_rare_in_arabic |= is_judeo_arabic_term & (definite_count < _MIN_COMMON_WORD_COUNT)
    is_in_hebrew_books = lexicon.language.find(word_hashes)[:, 2] > 0

    is_mixed = (has_hebrew_stem & is_rare_in_arabic & ~is_in_hebrew_books).tolist()
    return [spelling for spelling, mixed in zip(candidates, is_mixed, strict=True) if mixed or GERSHAYIM in spelling]


def label_languages(spellings: list[str], hebrew_probabilities: Array, lexicon: HebrewLexicon | None) -> list[str]:
    """Assign a language to each word.

    Args:
        spellings: Running words, normalized.
        hebrew_probabilities: The network's probability that each is Hebrew or Aramaic, [words].
        lexicon: The model's lexicon. Without one, no word is mixed.

    Returns:
        `ARABIC`, `HEBREW` or `MIXED` for each word.
    """
    mixed_words = set(_find_mixed_words(set(spellings), lexicon)) if lexicon else set()
    return [
        MIXED if spelling in mixed_words else HEBREW if is_hebrew else ARABIC
        for spelling, is_hebrew in zip(spellings, (hebrew_probabilities > HEBREW_THRESHOLD).tolist(), strict=True)
    ]
