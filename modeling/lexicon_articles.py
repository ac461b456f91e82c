"""Decide from lexicon counts whether a detached article belongs to the next word, so that both are read as one."""

from typing import NamedTuple, Protocol

import numpy as np

from .lexicon_arabic import MAX_FORMS, ArabicLexicon
from .lexicon_hebrew import HebrewLexicon
from .lexicon_tables import dequantize_counts, hash_keys, hash_pairs
from .text_arabic import SUKUN, get_lookup_key, normalize_arabic_word
from .text_articles import ARABIC_SCRIPT_ARTICLES, HEBREW_SCRIPT_ARTICLES, is_article_gap, split_article  # noqa: F401
from .text_hebrew import normalize_hebrew_word
from .text_letters import strip_dot_marks
from .text_windows import Window
from .utils_arrays import Array

# The weight of an occurrence in a Hebrew book, against one in a Judeo-Arabic work.
HEBREW_BOOK_WEIGHT = 0.1
# Before a Hebrew noun, the joined word must be this many times as frequent as the two Hebrew words in a row.
_MIN_JOINED_RATIO_HEBREW = 3
# The same for a bare Arabic article. The two words in a row are nearly always "the family of" and a name.
_MIN_JOINED_RATIO_ARABIC = 200

_HEBREW_SCRIPT_ARTICLE = "אל"
_ARABIC_SCRIPT_ARTICLE = "ال"


class ArticleContext(NamedTuple):
    """The lookup keys of a candidate article, its noun and their neighbours, which are "" at a window's edge."""

    previous: str
    article: str
    noun: str
    following: str


_CONTEXT_SIZE = len(ArticleContext._fields)


class ArticleDetector(Protocol):
    """Finds the detached articles of one script."""

    def find_candidates(self, words: list[str]) -> list[int]:
        """Return the indices of the `words` that are spelt like an article.

        Args:
            words: Consecutive words, as typed.

        Returns:
            Indices into `words`, in ascending order.
        """

    def get_key(self, word: str) -> str:
        """Return the lexicon key of `word`.

        Args:
            word: A word as typed.

        Returns:
            Its normalized letters.
        """

    def should_join(self, contexts: list[ArticleContext]) -> Array:
        """Return whether each candidate is the article of its noun, as booleans of shape [contexts].

        Args:
            contexts: The context of each candidate.

        Returns:
            True where the candidate is read with the next word.
        """


def _hash_contexts(contexts: list[ArticleContext]) -> tuple[Array, Array]:
    """Return the hashes of the words [4, contexts], and of adjacent pairs [3, contexts]."""
    hashes = hash_keys(word for context in contexts for word in context).reshape(-1, _CONTEXT_SIZE).T
    return hashes, hash_pairs(hashes[:-1], hashes[1:])


class HebrewArticleDetector(NamedTuple):
    """The `ArticleDetector` for Hebrew script. אל is also a Hebrew word, so the counts of both languages decide."""

    lexicon: HebrewLexicon

    def find_candidates(self, words: list[str]) -> list[int]:
        """See `ArticleDetector.find_candidates`."""
        spellings = map(normalize_hebrew_word, words)
        return [index for index, spelling in enumerate(spellings) if spelling in HEBREW_SCRIPT_ARTICLES]

    def get_key(self, word: str) -> str:
        """See `ArticleDetector.get_key`."""
        return strip_dot_marks(normalize_hebrew_word(word))

    def should_join(self, contexts: list[ArticleContext]) -> Array:
        """See `ArticleDetector.should_join`."""
        word_hashes, pair_hashes = _hash_contexts(contexts)
        pair_counts = dequantize_counts(self.lexicon.hebrew_pairs.find(pair_hashes.ravel()))
        previous_pair_count, pair_count, following_pair_count = pair_counts.reshape(len(pair_hashes), -1)

        joined_hashes = hash_keys(_HEBREW_SCRIPT_ARTICLE + context.noun for context in contexts)
        joined_count = dequantize_counts(self.lexicon.readings.find(joined_hashes)[:, 0])
        joined_count += dequantize_counts(self.lexicon.language.find(joined_hashes)).sum(axis=1)

        hebrew_count, arabic_count, book_count = dequantize_counts(self.lexicon.language.find(word_hashes.ravel())).T
        is_hebrew = hebrew_count + HEBREW_BOOK_WEIGHT * book_count > arabic_count
        previous_is_hebrew, _, noun_is_hebrew, following_is_hebrew = is_hebrew.reshape(_CONTEXT_SIZE, -1)

        in_quotation = (
            (previous_is_hebrew & (previous_pair_count > 0))
            | (following_is_hebrew & (following_pair_count > 0))
            | (previous_is_hebrew & following_is_hebrew & (pair_count > 0))
        )
        is_hebrew_phrase = in_quotation & (noun_is_hebrew | (pair_count > 0))
        is_frequent = np.where(
            noun_is_hebrew, joined_count > _MIN_JOINED_RATIO_HEBREW * pair_count, joined_count >= pair_count
        )
        return is_frequent & ~is_hebrew_phrase


class ArabicArticleDetector(NamedTuple):
    """The `ArticleDetector` for Arabic script. ال is also آل without its madda, and بال and وال are words."""

    lexicon: ArabicLexicon

    def find_candidates(self, words: list[str]) -> list[int]:
        """See `ArticleDetector.find_candidates`."""
        return [
            index
            for index, (letters, marks) in enumerate(map(normalize_arabic_word, words))
            if letters in ARABIC_SCRIPT_ARTICLES and marks[-1] in (0, SUKUN)
        ]

    def get_key(self, word: str) -> str:
        """See `ArticleDetector.get_key`."""
        return get_lookup_key(normalize_arabic_word(word).letters)

    def should_join(self, contexts: list[ArticleContext]) -> Array:
        """See `ArticleDetector.should_join`."""
        _, (previous_pair_hashes, pair_hashes, _) = _hash_contexts(contexts)
        previous_pair_count = dequantize_counts(self.lexicon.after.find(previous_pair_hashes)[:, 1])
        pair_count = dequantize_counts(self.lexicon.before.find(pair_hashes)[:, 1])
        joined_hashes = hash_keys(_ARABIC_SCRIPT_ARTICLE + context.noun for context in contexts)
        joined_count = dequantize_counts(self.lexicon.forms.find_many(joined_hashes, MAX_FORMS)[:, :, 0]).sum(axis=1)

        has_no_particle = np.array([context.article == _ARABIC_SCRIPT_ARTICLE for context in contexts])
        is_frequent = joined_count >= _MIN_JOINED_RATIO_ARABIC * pair_count
        is_only_attested_joined = (joined_count > 0) & (pair_count + previous_pair_count == 0)
        return np.where(has_no_particle, is_frequent, is_only_attested_joined)


def join_detached_articles(window: Window, detector: ArticleDetector) -> Window:
    """Merge each detached article of a window with its noun.

    Args:
        window: Words as they were split.
        detector: The detector for the window's script.

    Returns:
        A window of the same text, in which an article, its gap and its noun are one word.
    """
    words, gaps, start, stop, lead, *_ = window
    candidates = detector.find_candidates(words)
    indices = [
        index
        for index in candidates
        if index + 1 < len(words) and index + 1 not in candidates and is_article_gap(gaps[index])
    ]
    if not indices:
        return window
    padded_words = ["", *words, ""]
    contexts = [
        ArticleContext(*(word and detector.get_key(word) for word in padded_words[index : index + _CONTEXT_SIZE]))
        for index in indices
    ]
    words = list(words)
    gaps = list(gaps)
    for index in reversed(np.array(indices)[detector.should_join(contexts)].tolist()):
        words[index : index + 2] = [words[index] + gaps.pop(index) + words[index + 1]]
        # The joined word belongs to the window that owns its article.
        if index + 1 < start:
            start -= 1
        if index + 1 < stop:
            stop -= 1
    return Window(words, gaps, start, stop, lead)
