"""Choose each word's marks. The network scores letters independently, so forms in the lexicon get a bonus."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .lexicon_arabic import StoredForms
from .lexicon_tables import MAX_LETTERS, dequantize_counts
from .text_arabic import MARK_CLASSES, Spelling
from .utils_arrays import Array, compute_lengths, compute_offsets, factorize, find_run_starts

# In log odds: for being attested, and for each factor of e in the count unless the model sets `count_bonus`.
_ATTESTED_BONUS = 0.4
DEFAULT_COUNT_BONUS = 0.15
# No bonus makes up for a class that is this far behind the best one.
_MIN_LOG_ODDS = -2.5
# Classes and forms with lower odds against the greedy form are not candidates.
_MIN_CANDIDATE_ODDS = 1e-3
_MIN_CANDIDATE_LOG_ODDS = np.log(_MIN_CANDIDATE_ODDS)
# A stored form that fits the typed word less than this is another word.
_MIN_FIT = 0.01
_HAMZA_BELOW_VARIANT = 2  # the index of إ among the alifs of `CONFUSABLE_LETTERS`
_CLASS_BYTES = [bytes([mark_class]) for mark_class in range(len(MARK_CLASSES))]


class _AttestedForms(NamedTuple):
    """Stored forms that compete with the greedy ones. The first axis of each array follows the forms."""

    words: Array
    marks: Array  # [forms, MAX_LETTERS]
    scores: Array  # log odds against the greedy form, with the bonus
    bonuses: Array


class DiacriticDecoder:
    """Decodes the words of a batch.

    Args:
        logits: [letters of all words, mark classes], with -inf for classes that are not allowed.
        spellings: The running words.
        find_forms: Looks up distinct spellings in the lexicon. Without it, decoding is greedy.
        count_bonus: The log odds that a stored form gains for each factor of e in its count.
    """

    def __init__(
        self,
        logits: Array,
        spellings: list[Spelling],
        find_forms: Callable[[list[Spelling]], StoredForms] | None,
        count_bonus: float = DEFAULT_COUNT_BONUS,
    ) -> None:
        self._count_bonus = count_bonus
        self._spellings = spellings
        self._find_forms = find_forms
        self._lengths = compute_lengths([spelling.marks for spelling in spellings])
        self._starts = compute_offsets(self._lengths)
        self._bounds = [*self._starts.tolist(), len(logits)]
        self._greedy_marks = logits.argmax(axis=1)
        self._log_odds = logits - logits[np.arange(len(logits)), self._greedy_marks, None]

        marks = self._greedy_marks.astype(np.uint8)
        forms = self._score_attested_forms(_MIN_LOG_ODDS)
        if forms is not None:
            order = np.lexsort((-forms.scores, forms.words))
            best = order[find_run_starts(forms.words[order]) & (forms.scores[order] > 0)]
            words = forms.words[best, None]
            is_letter = np.arange(MAX_LETTERS) < self._lengths[words]
            marks[(self._starts[words] + np.arange(MAX_LETTERS))[is_letter]] = forms.marks[best][is_letter]
        self._marks = marks.tobytes()

    def _score_attested_forms(self, min_log_odds: float) -> _AttestedForms | None:
        """Score the stored forms of the words in which some letter has a second class above `min_log_odds`."""
        if self._find_forms is None:
            return None
        choice_counts = np.add.reduceat((self._log_odds > min_log_odds).ravel(), self._starts * len(MARK_CLASSES))
        uncertain_words = ((choice_counts > self._lengths) & (self._lengths <= MAX_LETTERS)).nonzero()[0]
        if not len(uncertain_words):
            return None
        spellings, spelling_indices = factorize([self._spellings[index] for index in uncertain_words.tolist()])
        stored = self._find_forms(spellings)
        word_indices, ranks = (stored.fits > _MIN_FIT)[spelling_indices].nonzero()
        form_indices = spelling_indices[word_indices], ranks
        rows = stored.rows[form_indices]
        words = uncertain_words[word_indices]

        hints = rows[:, 1:]
        variants, marks = np.divmod(hints - 1, len(MARK_CLASSES))
        letters = np.minimum(self._starts[words, None] + np.arange(MAX_LETTERS), len(self._greedy_marks) - 1)
        # Whether an initial hamza below has its kasra depends on the style, so the network decides.
        marks[:, 0] = np.where(variants[:, 0] == _HAMZA_BELOW_VARIANT, self._greedy_marks[letters[:, 0]], marks[:, 0])
        log_counts = np.log1p(dequantize_counts(rows[:, 0]) * stored.fits[form_indices])
        bonuses = _ATTESTED_BONUS + self._count_bonus * log_counts
        scores = self._log_odds[letters, marks].sum(axis=1, where=hints > 0) + bonuses
        return _AttestedForms(words, marks, scores, bonuses)

    def get_marks(self, index: int) -> bytes:
        """Return the best mark class for each letter of the word at `index`.

        Args:
            index: The index of a word in the batch.

        Returns:
            One byte for each letter.
        """
        return self._marks[self._bounds[index] : self._bounds[index + 1]]

    def get_last_marks(self) -> Array:
        """Return the best mark class for the last letter of each word, [words]."""
        return np.frombuffer(self._marks, np.uint8)[self._starts + self._lengths - 1]

    def compute_letter_surprisals(self) -> Array:
        """Return the negative log probability of each letter's greedy class, [letters of all words]."""
        return np.log(np.einsum("ij->i", np.exp(self._log_odds)))

    @cached_property
    def _weights(self) -> tuple[list[dict[bytes, float]], list[float]]:
        """For each word, the weights of its candidates and the total weight of all its forms.

        The greedy form without a bonus weighs 1.
        """
        odds = np.exp(self._log_odds)
        totals = np.exp(np.add.reduceat(np.log(np.einsum("ij->i", odds)), self._starts)).tolist()
        greedy_bytes = self._greedy_marks.astype(np.uint8).tobytes()
        greedy_forms = list(map(greedy_bytes.__getitem__, map(slice, self._bounds, self._bounds[1:])))
        weights = [{form: 1.0} for form in greedy_forms]

        odds[np.arange(len(odds)), self._greedy_marks] = 0
        letters, classes = np.divmod((odds > _MIN_CANDIDATE_ODDS).ravel().nonzero()[0], len(MARK_CLASSES))
        words = np.arange(len(self._lengths)).repeat(self._lengths)[letters]
        columns: tuple[Array, ...] = words, letters - self._starts[words], classes, odds[letters, classes]
        for index, offset, mark_class, weight in zip(*(column.tolist() for column in columns), strict=True):
            form = greedy_forms[index]
            weights[index][form[:offset] + _CLASS_BYTES[mark_class] + form[offset + 1 :]] = weight

        forms = self._score_attested_forms(_MIN_CANDIDATE_LOG_ODDS)
        if forms is not None:
            order = np.argsort(-forms.scores)[: np.count_nonzero(forms.scores > _MIN_CANDIDATE_LOG_ODDS)]
            words = forms.words[order]
            scores = forms.scores[order]
            columns = words, self._lengths[words], np.exp(scores), np.exp(scores - forms.bonuses[order])
            padded_forms = forms.marks[order].view(f"V{MAX_LETTERS}").ravel().tolist()
            seen_forms = set()
            for padded_form, index, length, weight, unboosted_weight in zip(
                padded_forms, *(column.tolist() for column in columns), strict=True
            ):
                form = padded_form[:length]
                # Forms that differ only in their letters have the same marks. The best of them counts.
                if (index, form) not in seen_forms:
                    seen_forms.add((index, form))
                    weights[index][form] = weight
                    totals[index] += weight - unboosted_weight
        return weights, totals

    def get_candidates(self, index: int) -> tuple[dict[bytes, float], float]:
        """Weigh the greedy form of a word, the forms that differ from it in one letter, and its stored forms.

        Args:
            index: The word's index in the batch.

        Returns:
            The weights by mark classes, and the total weight. A probability is the quotient of the two.
        """
        weights, totals = self._weights
        return weights[index], totals[index]
