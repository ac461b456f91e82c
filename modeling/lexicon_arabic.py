"""The diacritizer's lexicon, and the features that it gives each word and letter.

A form is one vocalisation of a word. A hint is 1 + a letter's mark class + 16 times the letter's index among
the letters that writers confuse with it. 0 means no information.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .lexicon_affixes import ARABIC_AFFIXES, AffixVariants, extract_stem
from .lexicon_tables import (
    COUNT_SMOOTHING,
    MAX_LETTERS,
    PAIR_COUNT_SCALE,
    SHARE_STEPS,
    WORD_COUNT_SCALE,
    HashTable,
    Lexicon,
    dequantize_counts,
    hash_keys,
    hash_pairs,
)
from .text_arabic import CONFUSABLE_LETTERS, MARK_CLASSES, SHADDA_BIT, VOWEL_BITS, Spelling, get_lookup_key
from .text_letters import ARABIC_BLOCK_END
from .utils_arrays import Array, compute_lengths, roll_rows
from .utils_caches import RecordCache

# The number of forms that are stored for each key, and the number that the network sees.
MAX_FORMS = 16
MAX_EDITION_FORMS = 6
_FORM_SLOT_COUNT = 5
_EDITION_SLOT_COUNT = 3
_AFFIX_SLOT_COUNT = 2  # from the books, and from the edition
_LEXICON_SLOT_COUNT = _FORM_SLOT_COUNT + _EDITION_SLOT_COUNT + _AFFIX_SLOT_COUNT

HINT_SLOT_COUNT = _LEXICON_SLOT_COUNT + 1  # the last is what the user typed
HINT_VOCAB_SIZE = 1 + len(MARK_CLASSES) * len(CONFUSABLE_LETTERS[0])
SPELLING_FEATURE_COUNT = 3 * _LEXICON_SLOT_COUNT + 3
# For each neighbour: the last vowel as one-hot, and five scalars.
NEIGHBOUR_FEATURE_COUNT = 2 * (VOWEL_BITS + 1 + 5)

# A form's weight is multiplied by one of these for each letter at which it differs from what was typed.
_OMITTED_SIGN_FACTOR = 0.05
_ADDED_SIGN_FACTOR = 0.002
_OTHER_MARK_FACTOR = 0.0001
_MAX_LOG_COUNT_FOR_AFFIXES = np.log1p(4.5)
_LOG_COUNT_SCALE = 5
_ROWS_PER_PAIR = 2
_NEIGHBOUR_INDICES = np.arange(2)
_VOWEL_ONE_HOT = np.eye(VOWEL_BITS + 1, dtype=np.float32)


def _build_variant_table() -> Array:
    """Return each letter's index in its group of `CONFUSABLE_LETTERS`, by code point."""
    table = np.zeros(ARABIC_BLOCK_END, np.uint8)
    for group in CONFUSABLE_LETTERS:
        table[list(map(ord, group))] = range(len(group))
    return table


def _build_log_fit_table() -> Array:
    """Return the log of the factor for each typed hint and form's hint, [HINT_VOCAB_SIZE, HINT_VOCAB_SIZE]."""
    variants, marks = np.divmod(np.arange(HINT_VOCAB_SIZE) - 1, len(MARK_CLASSES))
    typed_variants = variants[:, None]
    typed_marks = marks[:, None]
    vowels = marks & VOWEL_BITS
    typed_vowels = typed_marks & VOWEL_BITS
    has_other_mark = (typed_vowels > 0) & (vowels > 0) & (typed_vowels != vowels)
    has_other_mark |= (typed_marks & SHADDA_BIT > 0) & (marks & SHADDA_BIT == 0)
    sign_factors = np.where(typed_variants == 0, _OMITTED_SIGN_FACTOR, _ADDED_SIGN_FACTOR)
    factors = np.where(typed_variants == variants, 1, sign_factors) * np.where(has_other_mark, _OTHER_MARK_FACTOR, 1)
    log_factors = np.log(factors).astype(np.float32)
    log_factors[0] = 0
    log_factors[:, 0] = 0
    return log_factors


_VARIANT_TABLE = _build_variant_table()
_LOG_FIT_TABLE = _build_log_fit_table()


def get_lookup_keys(spellings: Sequence[Spelling]) -> list[str]:
    """Return the lookup key of each spelling.

    Args:
        spellings: Normalized Arabic words.

    Returns:
        One key for each spelling.
    """
    return get_lookup_key(" ".join([spelling.letters for spelling in spellings])).split()


def compute_hints(spellings: Sequence[Spelling]) -> Array:
    """Return the hints of each spelling's letters, as uint8 [words, MAX_LETTERS], padded with zeros.

    Args:
        spellings: Normalized Arabic words.

    Returns:
        One row for each spelling, truncated to `MAX_LETTERS`.
    """
    letters = "".join([spelling.letters[:MAX_LETTERS] for spelling in spellings])
    marks = np.frombuffer(b"".join([spelling.marks[:MAX_LETTERS] for spelling in spellings]), np.uint8)
    variants = _VARIANT_TABLE.take(np.frombuffer(letters.encode("utf-32-le"), "<u4"), mode="clip")
    lengths = compute_lengths([spelling.marks for spelling in spellings])
    hints = np.zeros((len(spellings), MAX_LETTERS), np.uint8)
    hints[np.arange(MAX_LETTERS) < lengths[:, None]] = 1 + marks + len(MARK_CLASSES) * variants
    return hints


class StoredForms(NamedTuple):
    """The stored forms of a batch of words, most frequent first.

    Attributes:
        rows: Each form's quantized count and hints, [words, forms, 1 + MAX_LETTERS].
        fits: 1 where a form agrees with all that was typed, less where it differs, and 0 for padding: [words, forms].
    """

    rows: Array
    fits: Array

    @classmethod
    def find(cls, table: HashTable, hashes: Array, typed_hints: Array, count: int) -> "StoredForms":
        """Look up forms, and compare them with what was typed.

        Args:
            table: A table of forms.
            hashes: The hashes of the words' lookup keys, [words].
            typed_hints: The words as typed, [words, MAX_LETTERS].
            count: The maximum number of forms for each word.

        Returns:
            The forms and their fits.
        """
        rows = table.find_many(hashes, count)
        word_indices, ranks = rows[:, :, 0].nonzero()
        log_fits = _LOG_FIT_TABLE[typed_hints[word_indices], rows[word_indices, ranks, 1:]]
        fits = np.zeros(rows.shape[:2], np.float32)
        fits[word_indices, ranks] = np.exp(log_fits.sum(axis=1))
        return cls(rows, fits)

    def select_best(self, count: int) -> tuple[Array, Array, Array]:
        """Select the forms with the highest product of count and fit.

        Args:
            count: The number of forms for each word.

        Returns:
            Their hints, [words, count, MAX_LETTERS]; their features, [words, 3 * count]; and the log of the total
            weight of all forms, [words, 1].
        """
        weights = dequantize_counts(self.rows[:, :, 0]) * self.fits
        totals = weights.sum(axis=1, keepdims=True)
        best = np.arange(len(weights))[:, None], (-weights).argsort(axis=1, kind="stable")[:, :count]
        rows = self.rows[best]
        features = [rows[:, :, 0] / WORD_COUNT_SCALE, weights[best] / (totals + COUNT_SMOOTHING), self.fits[best]]
        return rows[:, :, 1:], np.concatenate(features, axis=1), np.log1p(totals)


class ArabicLexiconFeatures(NamedTuple):
    """Context-independent lexicon features for a batch of words.

    Attributes:
        hashes: The hashes of the words' lookup keys, [words].
        ids: The embedding ids of each word and its stem, or 0 outside the vocabulary: [words, 2].
        forms: All stored forms from the books.
        hints: [words, HINT_SLOT_COUNT, MAX_LETTERS].
        features: [words, SPELLING_FEATURE_COUNT].
    """

    hashes: Array
    ids: Array
    forms: StoredForms
    hints: Array
    features: Array


@dataclass(frozen=True)
class ArabicLexicon(Lexicon):
    """Count tables keyed by `get_lookup_key` of a word, or of two adjacent words.

    Attributes:
        forms: For each form in fully vocalised books: its count and hints.
        edition: The same from the Qāmūs, in which an unmarked letter gives no information.
        after: The most frequent form after the previous word, for each way to write its letters: rank, count, share.
        before: The same, before the next word.
        vocabulary: The embedding id of a word or a stem.
    """

    forms: HashTable
    edition: HashTable
    after: HashTable
    before: HashTable
    vocabulary: HashTable

    def _find_affix_rows(self, keys: list[str], log_totals: Array) -> Array:
        rows = np.zeros((len(keys), _AFFIX_SLOT_COUNT, 1 + MAX_LETTERS), np.uint8)
        rare = (log_totals[:, 0] < _MAX_LOG_COUNT_FOR_AFFIXES).nonzero()[0]
        if not len(rare):
            return rows
        variants = AffixVariants([keys[index] for index in rare.tolist()], ARABIC_AFFIXES)
        rows[rare, 0] = variants.find_rows(self.forms, count_column=0)
        rows[rare, 1] = variants.find_rows(self.edition, count_column=0)
        return rows

    @cached_property
    def _feature_cache(self) -> RecordCache[Spelling]:
        return RecordCache(self._compute_features)

    def find_forms(self, spellings: list[Spelling]) -> StoredForms:
        """Return the forms of `spellings` in fully vocalised books.

        Args:
            spellings: Normalized Arabic words.

        Returns:
            The stored forms of each spelling.
        """
        return self.lookup_features(spellings).forms

    def find_edition_forms(self, spellings: list[Spelling]) -> StoredForms:
        """Return the forms of `spellings` in the Qāmūs.

        Args:
            spellings: Normalized Arabic words.

        Returns:
            The stored forms of each spelling.
        """
        return StoredForms.find(
            self.edition, hash_keys(get_lookup_keys(spellings)), compute_hints(spellings), MAX_FORMS
        )

    def find_word_ids(self, keys: list[str]) -> Array:
        """Return the embedding ids of words and of their stems.

        Args:
            keys: The words' lookup keys.

        Returns:
            The ids, or 0 outside the vocabulary: [words, 2].
        """
        word_and_stem_hashes = hash_keys([text for key in keys for text in (key, extract_stem(key, ARABIC_AFFIXES))])
        return self.vocabulary.find(word_and_stem_hashes).reshape(-1, 2).astype(np.int64)

    def lookup_features(self, spellings: Sequence[Spelling]) -> ArabicLexiconFeatures:
        """Look up words without their context.

        Args:
            spellings: Distinct words, with the marks that were typed.

        Returns:
            Their hints and features.
        """
        hashes, ids, form_rows, form_fits, hints, features = self._feature_cache(list(spellings))
        return ArabicLexiconFeatures(hashes, ids, StoredForms(form_rows, form_fits), hints, features)

    def _compute_features(self, spellings: list[Spelling]) -> list[Array]:
        keys = get_lookup_keys(spellings)
        hashes = hash_keys(keys)
        typed_hints = compute_hints(spellings)
        is_letter = typed_hints > 0
        forms = StoredForms.find(self.forms, hashes, typed_hints, MAX_FORMS)
        form_hints, form_features, log_totals = forms.select_best(_FORM_SLOT_COUNT)
        edition_forms = StoredForms.find(self.edition, hashes, typed_hints, MAX_EDITION_FORMS)
        edition_hints, edition_features, edition_log_totals = edition_forms.select_best(_EDITION_SLOT_COUNT)
        affix_rows = self._find_affix_rows(keys, log_totals)
        affix_counts = affix_rows[:, :, 0]
        affix_hints = affix_rows[:, :, 1:]

        features = [
            form_features,
            edition_features,
            affix_counts / WORD_COUNT_SCALE,
            affix_counts > 0,
            (affix_hints > 0).sum(axis=2) / is_letter.sum(axis=1, keepdims=True),  # the stem's share of the letters
            log_totals / _LOG_COUNT_SCALE,
            edition_log_totals / _LOG_COUNT_SCALE,
            (typed_hints % len(MARK_CLASSES) != 1).any(axis=1, where=is_letter, keepdims=True),  # has typed marks
        ]
        ids = self.find_word_ids(keys)
        hints = np.concatenate([form_hints, edition_hints, affix_hints, typed_hints[:, None]], axis=1)
        return [hashes, ids, *forms, hints, np.concatenate(features, axis=1, dtype=np.float32)]

    def lookup_neighbours(
        self, lookup: ArabicLexiconFeatures, spelling_indices: Array, window_starts: Array, window_ends: Array
    ) -> tuple[Array, Array]:
        """Look up each running word with the words next to it.

        Args:
            lookup: The features of the distinct spellings.
            spelling_indices: Each running word's index in `lookup`, [words].
            window_starts: The index of each window's first word, which has no previous word.
            window_ends: The index of each window's last word, which has no next word.

        Returns:
            The hints of the form that the previous and the next word favour, [words, 2, MAX_LETTERS].
            The pairs' features, [words, NEIGHBOUR_FEATURE_COUNT].
        """
        hashes = lookup.hashes[spelling_indices]
        pair_hashes = hash_pairs(roll_rows(hashes, 1), hashes)
        after = self.after.find_many(pair_hashes, _ROWS_PER_PAIR)
        before = roll_rows(self.before.find_many(pair_hashes, _ROWS_PER_PAIR), -1)
        after[window_starts] = 0
        before[window_ends] = 0
        # From here on, the first two axes are [words, 2 neighbours].
        rows = np.concatenate([after[:, None], before[:, None]], axis=1)
        spellings = spelling_indices[:, None]
        row_fits = lookup.forms.fits[spellings[:, None], rows[..., 0]] * (rows[..., 1] > 0)
        best_rows = (dequantize_counts(rows[..., 1]) * row_fits).argmax(axis=2)
        word_indices = np.arange(len(spelling_indices))[:, None]
        best = word_indices, _NEIGHBOUR_INDICES, best_rows
        ranks, counts, shares = rows[best].transpose(2, 0, 1)
        fits = row_fits[best]
        is_found = fits > 2 * _OTHER_MARK_FACTOR
        hints = lookup.forms.rows[spellings, ranks, 1:] * is_found[..., None]

        last_letters = (lookup.hints[:, -1] > 0).sum(axis=1)[spellings] - 1
        last_vowels = (hints[word_indices, _NEIGHBOUR_INDICES, last_letters] - 1) & VOWEL_BITS
        scalars = counts / PAIR_COUNT_SCALE, shares / SHARE_STEPS, fits, ranks == 0, is_found
        columns = [_VOWEL_ONE_HOT[last_vowels], *(scalar[..., None] for scalar in scalars)]
        features = np.concatenate(columns, axis=2, dtype=np.float32) * is_found[..., None]
        return hints, features.reshape(-1, NEIGHBOUR_FEATURE_COUNT)
