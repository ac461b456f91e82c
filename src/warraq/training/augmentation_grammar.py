"""Augmentation for the tagger: constructions that users' texts have more often than the vocalised books."""

import re
from itertools import pairwise
from random import Random

from ..modeling.features_labels import LabelledWord, label_word
from ..modeling.text_arabic import (
    ARABIC_WORD,
    DAMMA,
    FATHA,
    KASRA,
    SHADDA_BIT,
    SUKUN,
    VOWEL_BITS,
    Spelling,
    get_arabic_article_length,
)
from .augmentation_arabic import CONJUNCTIONS, IMPERFECT_PREFIXES, ROOT_LENGTH, LabelledPassage

# The probability that a passage is rewritten in each way. Few passages have a clause that the last two can change.
_HEBREW_WORDS_PROBABILITY = 0.05
_PLURAL_VERBS_PROBABILITY = 0.6
_PASSIVE_VERBS_PROBABILITY = 0.5

_HEBREW_WORD_RATE = 0.06
_HEBREW_PLACEHOLDER = "\N{HEBREW LETTER ALEF}"
_PARTICLES = "وفبل"
_MAX_VERB_LENGTH = 6
_NON_VERB_ENDINGS = "نكوي"
_PLURAL_ENDING = "وا"
_PREPOSITION = re.compile("إلى|إليه|إليهم|إلينا|على|عليه|عليهم|عن|عنه|في|فيه|فيها|من|منه|منها|مع|معه|به|له|عند")
_PLURAL_SUBJECTS = ARABIC_WORD.findall(
    """
    النَّاسُ النَّاسُ الْقَوْمُ الْيَهُودُ الرِّجَالُ الْجَمَاعَةُ الشُّهُودُ الشُّيُوخُ الْأَصْحَابُ الْأَوْلَادُ الْآبَاءُ الصِّبْيَانُ الْغِلْمَانُ
    الْجِيرَانُ الْإِخْوَةُ الْوَرَثَةُ الْمَغَارِبَةُ النَّصَارَى الْعَرَبُ الرُّومُ الْجُنْدُ الْعَبِيدُ اللُّصُوصُ الرُّسُلُ الْمُلُوكُ الْقُضَاةُ
    الْحُكَمَاءُ الْعُلَمَاءُ الْفُقَرَاءُ الشُّرَكَاءُ الْغُرَبَاءُ الْوُكَلَاءُ الْأَنْبِيَاءُ الْأَطِبَّاءُ الْحُجَّاجُ الْحُكَّامُ الْعُمَّالُ
    الصُّنَّاعُ السُّكَّانُ الرُّكَّابُ الْخُدَّامُ الْحُرَّاسُ النُّوَّابُ الْكُفَّارُ الزُّوَّارُ الْجُهَّالُ الطُّلَّابُ الْقُوَّادُ
    """
)
_COLLECTIVE_NOUNS = frozenset(["الناس", "القوم", "اليهود", "الرجال", "الجماعة"])
# Patterns of broken plurals, by the noun's first vowel and by whether its second letter has shadda.
_BROKEN_PLURALS = {
    (FATHA, False): re.compile("ال(?:أ..ا.|أ...اء)"),  # الأصحاب, الأنبياء
    (DAMMA, False): re.compile("ال...اء"),  # العلماء
    (DAMMA, True): re.compile("ال..ا."),  # الكفار
}

# The vowels of a triliteral verb of form I, with their passive equivalents.
_PASSIVE_VOWELS = {
    **{bytes([FATHA, vowel, FATHA]): bytes([DAMMA, KASRA, FATHA]) for vowel in (FATHA, KASRA)},
    **{
        bytes([FATHA, SUKUN, vowel, mood]): bytes([DAMMA, SUKUN, FATHA, mood])
        for vowel in (FATHA, KASRA, DAMMA)
        for mood in (FATHA, DAMMA)
    },
}
# A verb with one of these after its first letter changes its spelling in the passive.
_WEAK_LETTERS = frozenset("اىيوةأئؤء")
_DEMONSTRATIVE = "ذلك"
_MASCULINE_PREFIX = "ي"
_ADVERBS = frozenset(["اليوم", "الليلة", "الساعة", "البارحة"])


def _replace_with_hebrew(passage: LabelledPassage, random: Random) -> LabelledPassage:
    """Turn some words into Hebrew text in a gap. Their neighbours keep their labels, as in a construct state."""
    words = list(passage.words)
    gaps = list(passage.gaps)
    for index in reversed(range(1, len(words))):
        letters = words[index].bare.letters
        if random.random() < _HEBREW_WORD_RATE and len(letters) >= ROOT_LENGTH and letters[0] not in _PARTICLES:
            gaps[index - 1] += _HEBREW_PLACEHOLDER + gaps.pop(index)
            del words[index]
    return passage._replace(words=words, gaps=gaps)


def _is_singular_perfect_verb(word: LabelledWord) -> bool:
    letters = word.bare.letters
    if not ROOT_LENGTH <= len(letters) <= _MAX_VERB_LENGTH or get_arabic_article_length(letters):
        return False
    has_verb_vowels = word.marks[0] & VOWEL_BITS == FATHA and word.marks[-2] & VOWEL_BITS != SUKUN
    return has_verb_vowels and word.marks[-1] == FATHA and letters[-1] not in _NON_VERB_ENDINGS


def _is_definite_plural_subject(word: LabelledWord) -> bool:
    letters = word.bare.letters
    if letters.startswith("ال") and letters.endswith("ون"):
        return True
    if not letters.startswith("ال") or word.marks[-1] & VOWEL_BITS != DAMMA:
        return False
    if letters in _COLLECTIVE_NOUNS:
        return True
    first_mark, second_mark = word.marks[2:4].ljust(2, b"\0")
    pattern = _BROKEN_PLURALS.get((first_mark & VOWEL_BITS, second_mark >= SHADDA_BIT))
    return bool(pattern and pattern.fullmatch(letters))


def _pluralize_verbs(passage: LabelledPassage) -> LabelledPassage:
    """Make a verb agree in number with the subject after it, as Middle Arabic does."""
    words = list(passage.words)
    for index, (verb, subject) in enumerate(pairwise(passage.words)):
        if passage.gaps[index] == " " and _is_definite_plural_subject(subject) and _is_singular_perfect_verb(verb):
            letters = verb.bare.letters + _PLURAL_ENDING
            marks = verb.marks[:-1] + bytes([DAMMA, 0, 0])
            words[index] = LabelledWord(Spelling(letters, bytes(len(letters))), marks, marks)
    return passage._replace(words=words)


def _is_plural_perfect_verb(word: LabelledWord) -> bool:
    letters = word.bare.letters
    if len(letters) < ROOT_LENGTH + len(_PLURAL_ENDING) or not letters.endswith(_PLURAL_ENDING):
        return False
    start = int(letters[0] in CONJUNCTIONS)
    return word.marks[-3] & VOWEL_BITS == DAMMA and letters[start] not in IMPERFECT_PREFIXES


def _insert_plural_subjects(passage: LabelledPassage, random: Random) -> LabelledPassage:
    """Give a subject to each plural verb before a preposition, where a noun could hardly be its object."""
    words = list(passage.words)
    gaps = list(passage.gaps)
    for index in reversed(range(1, len(words))):
        is_before_preposition = gaps[index - 1] == " " and _PREPOSITION.fullmatch(words[index].bare.letters)
        if is_before_preposition and _is_plural_perfect_verb(words[index - 1]):
            words.insert(index, label_word(random.choice(_PLURAL_SUBJECTS), passage.style, False))
            gaps.insert(index, " ")
    return passage._replace(words=words, gaps=gaps)


def _make_passive(verb: LabelledWord) -> LabelledWord | None:
    """Return an active verb as a passive one whose input shows the first damma, or None for any other word."""
    letters = verb.bare.letters
    for start in (0, 1) if letters[0] in CONJUNCTIONS and verb.marks[0] == FATHA else (0,):
        stem = letters[start:]
        vowels = _PASSIVE_VOWELS.get(verb.marks[start:])
        is_verb = stem != _DEMONSTRATIVE and (len(stem) == ROOT_LENGTH or stem.startswith(_MASCULINE_PREFIX))
        if vowels and is_verb and _WEAK_LETTERS.isdisjoint(stem[1:]):
            marks = verb.marks[:start] + vowels
            visible_marks = bytes(start) + bytes([DAMMA]) + bytes(len(stem) - 1)
            return LabelledWord(Spelling(letters, visible_marks), marks, marks)
    return None


def _is_definite_accusative(word: LabelledWord) -> bool:
    letters = word.bare.letters
    is_noun = letters.startswith("ال") and not letters.endswith("ن") and letters not in _ADVERBS
    return is_noun and word.marks[-1] & VOWEL_BITS == FATHA


def _passivize_verbs(passage: LabelledPassage) -> LabelledPassage:
    """Turn a verb and its object into a passive and its subject, so that a typed damma outweighs their bigram."""
    words = list(passage.words)
    for index, (verb, noun) in enumerate(pairwise(passage.words)):
        if passage.gaps[index] != " " or not _is_definite_accusative(noun):
            continue
        # An adjective after the noun would have to change its case too.
        has_adjective = any(map(_is_definite_accusative, passage.words[index + 2 : index + 3]))
        if not has_adjective and (passive_verb := _make_passive(verb)):
            marks = noun.marks[:-1] + bytes([noun.marks[-1] & SHADDA_BIT | DAMMA])
            words[index : index + 2] = passive_verb, LabelledWord(noun.bare, marks, marks)
    return passage._replace(words=words)


def augment_grammar(passage: LabelledPassage, random: Random) -> LabelledPassage:
    """Sometimes rewrite a passage with plural verbs before their subjects, marked passives, or Hebrew words.

    Args:
        passage: A passage of classical Arabic.
        random: The random generator.

    Returns:
        The passage, changed or not.
    """
    if random.random() < _PLURAL_VERBS_PROBABILITY:
        passage = _insert_plural_subjects(_pluralize_verbs(passage), random)
    if random.random() < _PASSIVE_VERBS_PROBABILITY:
        passage = _passivize_verbs(passage)
    if random.random() < _HEBREW_WORDS_PROBABILITY:
        passage = _replace_with_hebrew(passage, random)
    return passage
