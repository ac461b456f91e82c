"""Augmentation for the tagger: the spellings, partial marks and layouts in which people type Arabic."""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from ..modeling.features_labels import LabelledWord
from ..modeling.text_arabic import (
    DAMMA,
    FATHA,
    FATHATAN,
    KASRA,
    SHADDA_BIT,
    VOWEL_BITS,
    Spelling,
    get_arabic_article_length,
)
from ..modeling.text_letters import reduce_to_form

# One uniform draw for each passage selects the marks that its input shows. These are the cumulative probabilities.
_EDITORIAL_MARKS_THRESHOLD = 0.06
_WHOLE_WORDS_THRESHOLD = 0.08
_SINGLE_LETTERS_THRESHOLD = 0.14
_PASSIVE_MARK_THRESHOLD = 0.2
_EDITORIAL_WORD_RATE = 0.9
# A letter shows nothing, everything, only its vowel or only its shadda. Each word takes a slice of a pool of masks.
_MARK_MASKS = [0, VOWEL_BITS | SHADDA_BIT, VOWEL_BITS, SHADDA_BIT]
_MIN_HIDDEN_WEIGHT = 2
_VISIBLE_WEIGHTS = [3, 0.5, 0.5]
_MASK_POOL_SIZE = 1000
_MAX_MASK_OFFSET = 900

# The probability that a passage has each misspelling.
_MISSPELLINGS: list[tuple[float, Callable[[str], str]]] = [
    (0.12, lambda letters: reduce_to_form(letters, "letters")),
    (0.04, lambda letters: letters[:-1] + letters[-1].replace("ي", "ى")),
    (0.02, lambda letters: letters.replace("ى", "ي")),
    (0.02, lambda letters: letters.replace("ة", "ه")),
]
# The rate of misspelt words is uniform up to this value and clipped at 1, so most misspellings are consistent.
_MISSPELLING_RATE_SCALE = 3

# Cumulative probabilities of the layouts.
_MANUSCRIPT_THRESHOLD = 0.08
_PHRASES_THRESHOLD = 0.14
_MANUSCRIPT_LINE_WORDS = [8, 12, 1000]
_PAUSE = re.compile("[.:،؛؟!\n]")

CONJUNCTIONS = "وف"
_PARTICIPLE_PREFIX = "م"
IMPERFECT_PREFIXES = "يت"
ROOT_LENGTH = 3


class LabelledPassage(NamedTuple):
    """Consecutive words of a vocalised corpus.

    Attributes:
        words: The words, with their labels.
        gaps: The text after each word.
        style: One of `text_styles.STYLES`.
        augment: Whether the passage's source allows augmentation.
    """

    words: list[LabelledWord]
    gaps: list[str]
    style: str
    augment: bool


def _keep_editorial_marks(word: LabelledWord) -> Spelling:
    """Keep the marks that prose editions and the transliterator write: lexical shadda, and tanwin before alif."""
    letters = word.bare.letters
    assimilated_index = get_arabic_article_length(letters)
    marks = bytearray(len(letters))
    for index, mark_class in enumerate(word.marks):
        if index != assimilated_index:
            marks[index] |= mark_class & SHADDA_BIT
        if mark_class & VOWEL_BITS == FATHATAN and index < len(letters) - 1:
            marks[index] |= FATHATAN
    return Spelling(letters, bytes(marks))


def _keep_passive_mark(word: LabelledWord) -> Spelling:
    """Keep only the damma on a passive verb's first letter, which even editors who write few vowels add."""
    letters = word.bare.letters
    vowels = [mark_class & VOWEL_BITS for mark_class in word.marks]
    start = 1 if letters[0] in CONJUNCTIONS and vowels[0] == FATHA else 0
    if len(letters) < start + ROOT_LENGTH or vowels[start] != DAMMA or letters[start] == _PARTICIPLE_PREFIX:
        return word.bare
    marks = bytearray(len(letters))
    if vowels[-2:] == [KASRA, FATHA] or (letters[start] in IMPERFECT_PREFIXES and vowels[-2] == FATHA):
        marks[start] = DAMMA
    return Spelling(letters, bytes(marks))


def _sample_visible_marks(words: list[LabelledWord], random: Random) -> list[Spelling]:
    mode = random.random()
    rate = random.random()
    if mode < _EDITORIAL_MARKS_THRESHOLD:
        return [_keep_editorial_marks(word) if random.random() < _EDITORIAL_WORD_RATE else word.bare for word in words]
    if mode < _WHOLE_WORDS_THRESHOLD:
        return [Spelling(word.bare.letters, word.marks) if random.random() < rate else word.bare for word in words]
    if mode < _SINGLE_LETTERS_THRESHOLD:
        pool = random.choices(_MARK_MASKS, [_MIN_HIDDEN_WEIGHT / rate, *_VISIBLE_WEIGHTS], k=_MASK_POOL_SIZE)
        spellings = []
        for word in words:
            masks = pool[random.randrange(_MAX_MASK_OFFSET) :]
            marks = bytes(mark_class & mask for mark_class, mask in zip(word.marks, masks, strict=False))
            spellings.append(Spelling(word.bare.letters, marks))
        return spellings
    if mode < _PASSIVE_MARK_THRESHOLD:
        return [_keep_passive_mark(word) for word in words]
    return [word.bare for word in words]


def augment_spelling(words: list[LabelledWord], random: Random) -> list[Spelling]:
    """Sample how a passage is typed: with some of its marks, or with hamza and dots missing or misplaced.

    Args:
        words: The words of one passage.
        random: The random generator.

    Returns:
        The model's input for each word, with the same number of letters.
    """
    spellings = _sample_visible_marks(words, random)
    for probability, misspell in _MISSPELLINGS:
        if random.random() < probability:
            rate = min(1, _MISSPELLING_RATE_SCALE * random.random())
            spellings = [
                Spelling(misspell(spelling.letters), spelling.marks) if random.random() < rate else spelling
                for spelling in spellings
            ]
    return spellings


def augment_layout(passage: LabelledPassage, random: Random) -> Iterator[LabelledPassage]:
    """Sample a layout: as printed, as a manuscript (no punctuation, arbitrary line breaks), or as single phrases.

    Args:
        passage: The passage as printed.
        random: The random generator.

    Yields:
        Passages that together hold the same words.
    """
    mode = random.random()
    if mode < _MANUSCRIPT_THRESHOLD:
        line_words = random.choice(_MANUSCRIPT_LINE_WORDS)
        yield passage._replace(gaps=["\n" if random.randrange(line_words) == 0 else " " for _ in passage.gaps])
    elif mode < _PHRASES_THRESHOLD:
        start = 0
        for stop, gap in enumerate(passage.gaps, start=1):
            if _PAUSE.search(gap) or stop == len(passage.gaps):
                yield passage._replace(words=passage.words[start:stop], gaps=[*passage.gaps[start : stop - 1], ""])
                start = stop
    else:
        yield passage
