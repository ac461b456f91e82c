"""Error counts, and bootstrap intervals for their ratios."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

Counts = tuple[float, float]  # numerator and denominator of a rate

_INTERVAL_PERCENTILES = (2.5, 97.5)
_LOW_CONFIDENCE_DIVISOR = 10
_CALIBRATION_BIN_COUNT = 10


class MetricEstimate(NamedTuple):
    """A percentage with the bounds of its 95% bootstrap interval."""

    value: float
    low: float
    high: float


def count_letter_errors(predictions: Sequence[str], references: Sequence[str]) -> Counts:
    """Count the terms of the label error rate (LER).

    Args:
        predictions: Predicted texts.
        references: One reference for each prediction.

    Returns:
        The summed edit distance in characters, and the summed length of the references.
    """
    distance = sum(Levenshtein.distance(*pair) for pair in zip(predictions, references, strict=True))
    return distance, sum(map(len, references))


def sum_letter_error_rates(predictions: Sequence[str], references: Sequence[str]) -> Counts:
    """Count the terms of the mean LER of Terner et al. (2020), in which every text has the same weight.

    Args:
        predictions: Predicted texts.
        references: One reference for each prediction.

    Returns:
        The sum of the texts' error rates, and the number of texts.
    """
    rates = (
        Levenshtein.distance(prediction, reference) / max(len(reference), 1)
        for prediction, reference in zip(predictions, references, strict=True)
    )
    return sum(rates), len(references)


def count_word_errors(predictions: Sequence[str], references: Sequence[str]) -> Counts:
    """Count the terms of the word error rate.

    Args:
        predictions: Predicted texts.
        references: One reference for each prediction.

    Returns:
        The summed edit distance in white-space tokens, and the number of reference tokens.
    """
    distance = 0
    token_count = 0
    for prediction, reference in zip(predictions, references, strict=True):
        reference_tokens = reference.split()
        distance += Levenshtein.distance(prediction.split(), reference_tokens)
        token_count += len(reference_tokens)
    return distance, token_count


def count_f1_terms(predictions: Sequence[bool], references: Sequence[bool]) -> Counts:
    """Count the terms of the F1 score.

    Args:
        predictions: Predicted binary labels.
        references: One reference label for each prediction.

    Returns:
        Twice the number of true positives, and the number of predicted plus reference positives.
    """
    true_positive_count = sum(all(pair) for pair in zip(predictions, references, strict=True))
    return 2 * true_positive_count, sum(predictions) + sum(references)


def count_low_confidence_errors(blocks: Sequence[Sequence[tuple[float, bool]]]) -> list[Counts]:
    """Count the errors that fall in the least confident tenth of the words of all blocks.

    Args:
        blocks: For each block, a `(score, is_error)` pair for each word.

    Returns:
        For each block, its number of low-confidence errors and its number of errors.
    """
    scores = np.array([score for block in blocks for score, _ in block])
    is_error = np.array([is_error for block in blocks for _, is_error in block], bool)
    ranks = np.argsort(np.argsort(scores, kind="stable"))
    is_low_confidence_error = is_error & (ranks < len(scores) // _LOW_CONFIDENCE_DIVISOR)
    counts: list[Counts] = []
    start = 0
    for block in blocks:
        span = slice(start, start + len(block))
        counts.append((int(is_low_confidence_error[span].sum()), int(is_error[span].sum())))
        start = span.stop
    return counts


def count_calibration_terms(blocks: Sequence[Sequence[tuple[float, bool]]]) -> list[Counts]:
    """Count the terms of the expected calibration error, over ten bins of equal size.

    It is the mean over the bins of the absolute difference between the mean score and the share of right words.

    Args:
        blocks: For each block, a `(score, is_error)` pair for each word.

    Returns:
        For each block, its words' summed differences, each with the sign of its bin's total; and its number of words.
    """
    scores = np.array([score for block in blocks for score, _ in block])
    is_error = np.array([is_error for block in blocks for _, is_error in block], bool)
    differences = scores - ~is_error
    # Equal scores share a bin.
    bins = np.sort(scores).searchsorted(scores) * _CALIBRATION_BIN_COUNT // max(len(scores), 1)
    signed_differences = differences * np.sign(np.bincount(bins, differences))[bins]
    block_ends = np.cumsum([len(block) for block in blocks])
    return [(float(block.sum()), len(block)) for block in np.split(signed_differences, block_ends[:-1])]


def compute_percentage(counts: Counts) -> float:
    """Convert a rate's terms to a percentage.

    Args:
        counts: Numerator and denominator.

    Returns:
        The ratio in per cent.

    Raises:
        ValueError: The denominator is 0.
    """
    numerator, denominator = counts
    if not denominator:
        raise ValueError("references are empty, so the rate's denominator is 0")
    return 100 * numerator / denominator


def bootstrap_rate(blocks: Sequence[Counts], sample_count: int = 2000) -> MetricEstimate:
    """Estimate a rate and its interval. Whole blocks are resampled, since errors in a passage are correlated.

    Args:
        blocks: Numerator and denominator of each block of text.
        sample_count: Number of bootstrap samples.

    Returns:
        The rate over all blocks, with its 95% interval.
    """
    counts = np.array([block for block in blocks if block[1]], float).reshape(-1, 2)
    value = compute_percentage(tuple(counts.sum(axis=0).tolist()))
    indices = np.random.default_rng(0).integers(len(counts), size=(sample_count, len(counts)))
    totals = counts[indices].sum(axis=1)  # [sample_count, 2]
    low, high = np.percentile(100 * totals[:, 0] / totals[:, 1], _INTERVAL_PERCENTILES).tolist()
    return MetricEstimate(value, low, high)
