"""The features from which a confidence model predicts whether a word is right."""

from collections.abc import Mapping, Sequence

import numpy as np

from .utils_arrays import Array, compute_offsets, roll_rows

# Added before taking a logarithm. Smaller surprisals are mostly rounding error in float32.
_MIN_SURPRISAL = 1e-5
# The log surprisal of a typical word, which stands in for the missing neighbour at the edge of a window.
_EDGE_LOG_SURPRISAL = -5.0


def build_confidence_features(
    inputs: Mapping[str, Array], letter_surprisals: Array, task_features: Sequence[Array]
) -> Array:
    """Describe each word of a batch. A change to the result requires a new `CONFIDENCE_VERSION`.

    Args:
        inputs: The network's inputs, of which `word_lengths`, `window_lengths` and `word_features` are read.
        letter_surprisals: The negative log probability of each letter's best output, [letters of all words].
        task_features: Further columns, each [words] or [words, columns].

    Returns:
        The features, as float32 [words, features].
    """
    lengths = inputs["word_lengths"]
    first_letters = compute_offsets(lengths)
    last_letters = first_letters + lengths - 1
    inner_surprisals = letter_surprisals.copy()
    inner_surprisals[first_letters] = 0
    inner_surprisals[last_letters] = 0
    surprisals = [
        np.add.reduceat(letter_surprisals, first_letters),
        letter_surprisals[first_letters],
        letter_surprisals[last_letters],
        np.maximum.reduceat(inner_surprisals, first_letters),
    ]
    log_surprisals = np.log(np.stack(surprisals, axis=1) + _MIN_SURPRISAL)

    window_starts = compute_offsets(inputs["window_lengths"])
    previous_word = roll_rows(log_surprisals[:, 0], 1)
    next_word = roll_rows(log_surprisals[:, 0], -1)
    previous_word[window_starts] = _EDGE_LOG_SURPRISAL
    next_word[window_starts - 1] = _EDGE_LOG_SURPRISAL

    columns = [log_surprisals, previous_word, next_word, np.log(lengths), *task_features, inputs["word_features"]]
    return np.concatenate([column.reshape(len(lengths), -1) for column in columns], axis=1, dtype=np.float32)
