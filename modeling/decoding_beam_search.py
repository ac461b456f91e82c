"""CTC prefix beam search, vectorised over the words of a batch."""

from typing import NamedTuple

import numpy as np

from .utils_arrays import Array, compute_offsets, expand_spans, find_run_starts

BLANK = 0
# The search ignores labels that are less probable than this in their frame.
MIN_LABEL_PROBABILITY = 1e-3

# Prefixes are compared by a multiplicative hash.
_PREFIX_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LABEL_MULTIPLIER = np.uint64(0xC2B2AE3D27D4EB4F)
_WORD_BITS = np.uint64(20)
_VALUE_BITS = np.uint64(44)


class Hypotheses(NamedTuple):
    """The best label sequences of some words, grouped by word and best first.

    Attributes:
        words: The index of each hypothesis's word, [hypotheses].
        labels: Its labels, with `BLANK` at every step that emits nothing, [hypotheses, steps].
        probabilities: The total probability of its paths that stayed in the beam, [hypotheses].
    """

    words: Array
    labels: Array
    probabilities: Array


def _build_sort_keys(words: Array, values: Array) -> Array:
    """Return integers that sort by `words`, and then by the high bits of the uint64 `values`."""
    return (words.view(np.uint64) << _VALUE_BITS) | (values >> _WORD_BITS)


def _build_rank_keys(words: Array, probabilities: Array) -> Array:
    """Return integers that sort by `words`, and then by descending probability. This is far faster than `lexsort`."""
    # Positive floats have the order of their bit patterns.
    return _build_sort_keys(words, ~probabilities.view(np.uint64))


def _merge_and_prune(words: Array, hashes: Array, probabilities: Array, limit: int) -> tuple[Array, Array]:
    """Sum the paths of a word that have equal `hashes`, and keep the `limit` most probable sums of each word.

    Returns:
        The index of one path for each kept sum, grouped by word; and the sums.
    """
    keys = _build_sort_keys(words, hashes)
    order = keys.argsort()
    starts = find_run_starts(keys[order]).nonzero()[0]
    indices = order[starts]
    sums = np.add.reduceat(probabilities[order], starts)

    words = words[indices]
    path_counts = np.bincount(words)
    if path_counts.max() <= limit:
        return indices, sums
    rank_keys = _build_rank_keys(words, sums)
    last_kept_ranks = compute_offsets(path_counts) + np.minimum(path_counts, limit) - 1
    is_kept = rank_keys <= np.sort(rank_keys)[last_kept_ranks][words]
    return indices[is_kept], sums[is_kept]


def search_prefixes(probabilities: Array, frame_counts: Array, beam_width: int) -> Hypotheses:
    """Find the most probable label sequences of each word.

    Args:
        probabilities: The frames of all words, concatenated, [frames, labels].
        frame_counts: The number of frames of each word, in descending order, [words].
        beam_width: The maximum number of hypotheses for a word. The beam holds twice as many paths, since a prefix
            may end in a blank or in its last label.

    Returns:
        At least one hypothesis for each word.
    """
    choices = (probabilities > MIN_LABEL_PROBABILITY).ravel().nonzero()[0]
    choice_frames, choice_labels = np.divmod(choices, probabilities.shape[1])
    choice_labels = choice_labels.astype(np.uint64)
    choice_probabilities = probabilities.ravel()[choices].astype(np.float64)
    choice_counts = np.bincount(choice_frames, minlength=len(probabilities))
    choice_starts = compute_offsets(choice_counts)

    # A shorter word joins the search later, so that all words end at the last step.
    step_count = int(frame_counts[0])
    first_steps = step_count - frame_counts
    frame_offsets = compute_offsets(frame_counts) - first_steps
    active_counts = first_steps.searchsorted(np.arange(step_count), side="right").tolist()

    words = np.empty(0, np.int64)
    hashes = last_labels = np.empty(0, np.uint64)
    path_probabilities = np.empty(0)
    history = []
    previous_active_count = 0
    for step, active_count in enumerate(active_counts):
        if new_count := active_count - previous_active_count:
            words = np.concatenate([words, np.arange(previous_active_count, active_count)])
            hashes = np.concatenate([hashes, np.zeros(new_count, np.uint64)])
            last_labels = np.concatenate([last_labels, np.zeros(new_count, np.uint64)])
            path_probabilities = np.concatenate([path_probabilities, np.ones(new_count)])
            previous_active_count = active_count

        frames = frame_offsets[words] + step
        counts = choice_counts[frames]
        parents = np.arange(len(words)).repeat(counts)
        extensions = expand_spans(choice_starts[frames], counts)
        labels = choice_labels[extensions]
        emitted = labels * (labels != last_labels[parents])
        words = words[parents]
        hashes = hashes[parents]
        hashes = np.where(emitted, (hashes + emitted) * _PREFIX_MULTIPLIER, hashes)
        kept_indices, path_probabilities = _merge_and_prune(
            words,
            hashes + labels * _LABEL_MULTIPLIER,
            path_probabilities[parents] * choice_probabilities[extensions],
            2 * beam_width,
        )
        words = words[kept_indices]
        hashes = hashes[kept_indices]
        last_labels = labels[kept_indices]
        history.append((parents[kept_indices], emitted[kept_indices]))

    paths, totals = _merge_and_prune(words, hashes, path_probabilities, beam_width)
    ranking = _build_rank_keys(words[paths], totals).argsort(kind="stable")
    paths = paths[ranking]
    hypotheses = Hypotheses(words[paths], np.zeros((len(paths), step_count), np.uint8), totals[ranking])
    for step in reversed(range(step_count)):
        parents, emitted = history[step]
        # The hypotheses of words that had not joined yet are at the end.
        paths = paths[: hypotheses.words.searchsorted(active_counts[step])]
        hypotheses.labels[: len(paths), step] = emitted[paths]
        paths = parents[paths]
    return hypotheses
