"""Decode CTC frames into readings."""

import numpy as np

from .decoding_beam_search import BLANK, MIN_LABEL_PROBABILITY, search_prefixes
from .utils_arrays import Alphabet, Array, compute_offsets, expand_spans, find_run_starts

# No other reading can be more probable than a path that has half of the probability.
_DECISIVE_PROBABILITY = 0.5
# Above this, no frame has a second label that the search would consider.
_CERTAIN_PROBABILITY = 1 - MIN_LABEL_PROBABILITY


class CtcDecoder:
    """Decodes the words of a batch. Beam search runs only where the greedy path may not be the answer.

    Args:
        logits: [characters of all words, frames per character, labels]. Label 0 is the blank.
        word_lengths: The number of characters in each word, [words].
        alphabet: The characters of the labels.
        beam_width: The maximum number of readings of a word. 1 is greedy decoding.
    """

    def __init__(self, logits: Array, word_lengths: Array, alphabet: Alphabet, beam_width: int) -> None:
        self._alphabet = alphabet
        self._beam_width = beam_width
        self._frame_counts = word_lengths * logits.shape[1]
        self._first_frames = compute_offsets(self._frame_counts)
        logits = logits.reshape(-1, logits.shape[2])
        best_labels = logits.argmax(axis=1)
        # Each label's probability divided by that of the best label, [frames, labels].
        self._odds = logits - logits[np.arange(len(logits)), best_labels, None]
        np.exp(self._odds, out=self._odds)
        self._total_odds = np.einsum("ij->i", self._odds)

        is_run_start = find_run_starts(best_labels)
        is_run_start[self._first_frames] = True
        is_emitted = is_run_start & (best_labels != BLANK)
        reading_lengths = np.add.reduceat(is_emitted, self._first_frames)
        self._greedy_readings = self._decode_labels(best_labels[is_emitted], reading_lengths)
        self._greedy_probabilities = np.exp(-np.add.reduceat(np.log(self._total_odds), self._first_frames))
        self._greedy_probability_list: list[float] = self._greedy_probabilities.tolist()
        self._candidates: dict[int, list[tuple[str, float]]] = {}

    def _decode_labels(self, labels: Array, lengths: Array) -> list[str]:
        """Return the strings whose `labels` are concatenated, given their `lengths`."""
        separated_labels = np.zeros(len(labels) + len(lengths) - 1, np.int64)
        separated_labels[np.arange(len(labels)) + np.arange(len(lengths)).repeat(lengths)] = labels
        return self._alphabet.decode(separated_labels).split("\0")

    def _search(self, indices: Array) -> None:
        indices = indices[(-self._frame_counts[indices]).argsort()]
        frame_counts = self._frame_counts[indices]
        frames = expand_spans(self._first_frames[indices], frame_counts)
        probabilities = self._odds.take(frames, axis=0)
        probabilities /= self._total_odds[frames, None]
        hypotheses = search_prefixes(probabilities, frame_counts, self._beam_width)

        is_emitted = hypotheses.labels != BLANK
        readings = self._decode_labels(hypotheses.labels[is_emitted], is_emitted.sum(axis=1))
        candidates = list(zip(readings, hypotheses.probabilities.tolist(), strict=True))
        bounds = hypotheses.words.searchsorted(np.arange(len(indices) + 1)).tolist()
        word_candidates = map(candidates.__getitem__, map(slice, bounds, bounds[1:]))
        self._candidates.update(zip(indices.tolist(), word_candidates, strict=True))

    def prefetch(self, needs_reading: Array, needs_candidates: Array) -> None:
        """Run one search for many words, which is far faster than one for each when it is first asked for.

        Args:
            needs_reading: Whether `get_reading` will be called for each word, [words].
            needs_candidates: The same for `get_candidates`.
        """
        needs_search = needs_reading & (self._greedy_probabilities < _DECISIVE_PROBABILITY)
        needs_search |= needs_candidates & (self._greedy_probabilities <= _CERTAIN_PROBABILITY)
        if self._beam_width > 1 and needs_search.any():
            self._search(needs_search.nonzero()[0])

    def compute_frame_surprisals(self) -> Array:
        """Return the negative log probability of each frame's best label, [frames]."""
        return np.log(self._total_odds)

    def get_reading(self, index: int) -> str:
        """Return the most probable reading of the word at `index`.

        Args:
            index: The index of a word in the batch.

        Returns:
            The greedy reading if its probability is decisive, and otherwise the best candidate.
        """
        if self._greedy_probability_list[index] >= _DECISIVE_PROBABILITY:
            return self._greedy_readings[index]
        return self.get_candidates(index)[0][0]

    def get_candidates(self, index: int) -> list[tuple[str, float]]:
        """Return the most probable readings of the word at `index` with their probabilities, best first.

        Args:
            index: The index of a word in the batch.

        Returns:
            (reading, probability) pairs, which are cached.
        """
        if index not in self._candidates:
            greedy_probability = self._greedy_probability_list[index]
            if self._beam_width == 1 or greedy_probability > _CERTAIN_PROBABILITY:
                return [(self._greedy_readings[index], greedy_probability)]
            self._search(np.array([index]))
        return self._candidates[index]
