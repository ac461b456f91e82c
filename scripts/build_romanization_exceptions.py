"""Rebuild romanization/exceptions.tsv from the training split of the vocalised books.

python scripts/build_romanization_exceptions.py
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from warraq.datasets_scripts import load
from warraq.modeling.text_arabic import ARABIC_WORD, is_fully_vocalised, normalize_arabic_word
from warraq.romanization import morphology
from warraq.romanization.phonemes import SHORT_VOWELS, TA_MARBUTA, WASLA, convert_to_phonemes

ROW_STRIDE = 3
MIN_COUNT = 3
ARTICLE = WASLA + "al"
PRECEDE_NOUNS = frozenset("min ʿan fī ʿalá ʾilá bni bnu bna ^ibni ^ibnu ^ibna ʾabī ʾabū ʿinda maʿa bayna".split())
PRECEDE_VERBS = frozenset("qad waqad faqad ʾan lan ʾiḏā faʾiḏā waʾiḏā law walaw ʾin faʾin waʾin".split())
# A stem occurs at least this often without a proclitic, relative to its count with one.
MIN_BARE_RATIO = 0.3
# A syllable that follows the article or a conjunction in this share of cases belongs to the stem.
MIN_RADICAL_SHARE = 0.05
# The phonemes of a triliteral stem with a one-letter suffix, such as wajadat.
MAX_TRILITERAL_LENGTH = 7
MIN_CONTEXT_SHARE = 0.04
MIN_GENITIVE_RATIO = 0.6


@dataclass
class WordCounts:
    """Counts of words as phonemes: in total, and after words that only nouns or only verbs follow."""

    total: Counter[str] = field(default_factory=Counter)
    in_noun_context: Counter[str] = field(default_factory=Counter)
    in_verb_context: Counter[str] = field(default_factory=Counter)


@cache
def read_phonemes(token: str) -> str:
    """Return the phonemes of the word in a white-space token, or "" unless it is fully vocalised.

    Args:
        token: A white-space token of vocalised Arabic.

    Returns:
        The phoneme string.
    """
    match = ARABIC_WORD.search(token)
    if not match or not is_fully_vocalised(spelling := normalize_arabic_word(match.group())):
        return ""
    return "".join(convert_to_phonemes(*spelling))


def count_words(texts: Iterable[str]) -> WordCounts:
    """Count the fully vocalised words of `texts`.

    Args:
        texts: Vocalised Arabic texts.

    Returns:
        The counts by phoneme string, in total and in each context.
    """
    counts = WordCounts()
    for text in texts:
        words = [read_phonemes(token) for token in text.split()]
        counts.total.update(words)
        for previous_word, word in pairwise(words):
            if previous_word in PRECEDE_NOUNS:
                counts.in_noun_context[word] += 1
            elif previous_word in PRECEDE_VERBS:
                counts.in_verb_context[word] += 1
    return counts


def find_proclitic_exceptions(word_counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield the label and key of each stem whose counts contradict `matches_proclitic_pattern`.

    Args:
        word_counts: Counts by phoneme string.

    Yields:
        Rows of the exception table.
    """
    stem_counts = Counter[str]()
    for word, count in word_counts.items():
        stem_counts[morphology.strip_inflection(word)] += count
    for word in word_counts:
        proclitic, remainder = word[:2], word[2:]
        if proclitic not in morphology.CONJUNCTIONS + morphology.PARTICLES or remainder[:1] in ("", WASLA):
            continue
        key = morphology.get_exception_key(proclitic, remainder)
        stem = morphology.strip_inflection(word)
        counts = stem_counts if key == stem else word_counts
        if counts[key] < MIN_COUNT or (proclitic == "sa" and remainder[0] not in "ytnʾ"):
            continue
        radical_count = stem_counts[ARTICLE + stem] + stem_counts[ARTICLE + stem[0] + stem]
        if proclitic in morphology.CONJUNCTIONS:
            radical_count += sum(stem_counts[prefix + stem] for prefix in ("wa", "fa", "bi", "li"))
        is_radical = radical_count >= max(MIN_RADICAL_SHARE * stem_counts[stem], 2)
        if morphology.matches_proclitic_pattern(proclitic, remainder):
            lacks_bare_form = counts[key[2:]] == 0 and len(key) <= MAX_TRILITERAL_LENGTH
            is_conjunction = proclitic in morphology.CONJUNCTIONS and remainder[:2] not in morphology.PARTICLES
            if is_radical or (lacks_bare_form and is_conjunction):
                yield morphology.HAS_NO_PROCLITIC, key
        elif counts[key[2:]] >= MIN_BARE_RATIO * counts[key] and not is_radical:
            yield morphology.HAS_PROCLITIC, key


def find_word_class_exceptions(counts: WordCounts) -> Iterator[tuple[str, str]]:
    """Yield the label and phonemes of each word whose contexts contradict `matches_verb_pattern`.

    Args:
        counts: A result of `count_words`.

    Yields:
        Rows of the exception table.
    """
    for word, count in counts.total.items():
        if count < MIN_COUNT or not word.endswith(("a", "u")) or TA_MARBUTA in word or word.startswith(ARTICLE):
            continue
        forms = [word[:-1] + vowel for vowel in SHORT_VOWELS]
        noun_context_count = sum(counts.in_noun_context[form] for form in forms)
        noun_context_share = noun_context_count / sum(counts.total[form] for form in forms)
        verb_context_count = counts.in_verb_context[word]
        has_genitive = counts.total[word[:-1] + "i"] >= MIN_GENITIVE_RATIO * count
        is_noun = noun_context_count > max(verb_context_count, 1) and noun_context_share >= MIN_CONTEXT_SHARE
        is_verb = verb_context_count > max(noun_context_count, 1) and verb_context_count >= MIN_CONTEXT_SHARE * count
        if morphology.matches_verb_pattern(word):
            # A rare genitive beside a frequent form in -a belongs to a homograph of the verb.
            is_diptote = counts.in_noun_context[word[:-1] + "a"] > counts.in_noun_context[word[:-1] + "i"]
            if is_noun and (has_genitive or is_diptote):
                yield morphology.NOUN, word
        elif is_verb and not has_genitive and not morphology.PRONOUN_SUFFIX.search(word):
            yield morphology.VERB, word


def main() -> None:
    """Count the exception table, and save it."""
    rows = load("vocalised", "train")
    counts = count_words(rows.select(range(0, len(rows), ROW_STRIDE))["text"])
    exceptions = {*find_proclitic_exceptions(counts.total), *find_word_class_exceptions(counts)}
    lines = [f"{label}\t{key}\n" for label, key in sorted(exceptions)]
    morphology.EXCEPTIONS_PATH.write_text("".join(lines), encoding="utf-8")
    print(f"{counts.total.total():,} words, {len(lines):,} exceptions")


if __name__ == "__main__":
    main()
