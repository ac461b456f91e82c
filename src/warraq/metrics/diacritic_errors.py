"""Diacritic and word error rates, over Arabic letters only, as Fadel et al. (2019) count them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ..modeling.text_arabic import (
    ARABIC_WORD,
    FATHA,
    SHADDA_BIT,
    SUKUN,
    VOWEL_BITS,
    Spelling,
    get_lookup_key,
    normalize_arabic_word,
    parse_arabic_word,
)
from .error_rates import Counts

EXACT = "exact"
MARKED_ONLY = "marked-only"
HOUSE_NEUTRAL = "house-neutral"
COMPARISONS = (EXACT, MARKED_ONLY, HOUSE_NEUTRAL)
# No diacritic class has this value, so every letter of a changed or missing word counts as an error.
_MISSING_CLASS = 255


class _LetterCounts(NamedTuple):
    error_count: int
    letter_count: int


def strip_house_style(spelling: Spelling) -> bytes:
    """Remove the marks on which house styles differ: sukun, kasra under hamza, fatha before alif, vowels on alif.

    Args:
        spelling: A word's letters and diacritic classes.

    Returns:
        One diacritic class for each letter.
    """
    letters, marks = spelling
    stripped = bytearray()
    for letter, mark_class, next_letter in zip(letters, marks, letters[1:] + " ", strict=True):
        vowel = mark_class & VOWEL_BITS
        is_optional = vowel == SUKUN or letter in "اإ" or (vowel == FATHA and next_letter in "اى")
        stripped.append(mark_class & SHADDA_BIT if is_optional else mark_class)
    return bytes(stripped)


@lru_cache(maxsize=1 << 17)
def _compare_word(prediction: str | None, reference: str, comparison: str) -> tuple[_LetterCounts, _LetterCounts]:
    """Count a word's wrong letters with, and then without, its last letter. A missing prediction is None."""
    # Only an exact match distinguishes tanwin before its alif from tanwin after it.
    parse = parse_arabic_word if comparison == EXACT else normalize_arabic_word
    letters, expected = parse(reference)
    if comparison == HOUSE_NEUTRAL:
        expected = strip_house_style(Spelling(letters, expected))
    if prediction is None:
        predicted = bytes([_MISSING_CLASS] * len(expected))
    elif comparison == HOUSE_NEUTRAL:
        predicted = strip_house_style(Spelling(letters, parse(prediction).marks))
    else:
        predicted = parse(prediction).marks

    def count_letters(span: slice) -> _LetterCounts:
        is_error = [
            predicted_class != expected_class
            for predicted_class, expected_class in zip(predicted[span], expected[span], strict=True)
            if expected_class or comparison != MARKED_ONLY
        ]
        return _LetterCounts(sum(is_error), len(is_error))

    return count_letters(slice(None)), count_letters(slice(-1))


def has_diacritic_error(prediction: str | None, reference: str, comparison: str) -> bool:
    """Compare the marks of two words that have the same letters.

    Args:
        prediction: The predicted word, or None if it is missing.
        reference: The reference word.
        comparison: One of `COMPARISONS`.

    Returns:
        Whether any letter has a wrong mark.
    """
    return _compare_word(prediction, reference, comparison)[0].error_count > 0


def _get_word_keys(words: list[str]) -> list[str]:
    return [get_lookup_key(parse_arabic_word(word).letters) for word in words]


def pair_words(prediction: str, reference: str) -> tuple[list[tuple[str | None, str]], int]:
    """Pair each reference word with the predicted word that has its letters, or with None.

    Args:
        prediction: The predicted text.
        reference: The reference text.

    Returns:
        The (predicted word, reference word) pairs, and the number of inserted words.
    """
    predicted_words = ARABIC_WORD.findall(prediction)
    reference_words = ARABIC_WORD.findall(reference)
    edits = Levenshtein.editops(_get_word_keys(reference_words), _get_word_keys(predicted_words))
    matched: list[str | None] = [None] * len(reference_words)
    for reference_start, predicted_start, size in edits.as_matching_blocks():
        matched[reference_start : reference_start + size] = predicted_words[predicted_start : predicted_start + size]
    return list(zip(matched, reference_words, strict=True)), sum(edit.tag == "insert" for edit in edits)


def _sum_letter_counts(words: list[_LetterCounts]) -> Counts:
    return sum(word.error_count for word in words), sum(word.letter_count for word in words)


def _count_wrong_words(words: list[_LetterCounts]) -> Counts:
    return sum(word.error_count > 0 for word in words), len(words)


def count_diacritic_errors(
    predictions: Sequence[str], references: Sequence[str], comparison: str = EXACT
) -> dict[str, Counts]:
    """Count the terms of the diacritic error rate (DER) and the word error rate (WER).

    Args:
        predictions: Vocalised texts.
        references: One reference for each prediction.
        comparison: One of `COMPARISONS`.

    Returns:
        Terms of `der` and `wer`; of `der_no_endings` and `wer_no_endings`, which skip each word's last letter; and
        of `sentence_wer`, in which every text has the same weight, as in Alnajjar et al. (2020).
    """
    if comparison not in COMPARISONS:
        raise ValueError(f"comparison={comparison!r} is unknown; choose from {', '.join(COMPARISONS)}")
    with_endings: list[_LetterCounts] = []
    without_endings: list[_LetterCounts] = []
    sentence_rates = []
    for prediction, reference in zip(predictions, references, strict=True):
        pairs, inserted_count = pair_words(prediction, reference)
        if not pairs:
            continue
        for pair in pairs:
            word_counts, stem_counts = _compare_word(*pair, comparison)
            with_endings.append(word_counts)
            without_endings.append(stem_counts)
        wrong_count, word_count = _count_wrong_words(with_endings[-len(pairs) :])
        sentence_rates.append((wrong_count + inserted_count) / word_count)
    return {
        "der": _sum_letter_counts(with_endings),
        "wer": _count_wrong_words(with_endings),
        "der_no_endings": _sum_letter_counts(without_endings),
        "wer_no_endings": _count_wrong_words(without_endings),
        "sentence_wer": (sum(sentence_rates), len(sentence_rates)),
    }
