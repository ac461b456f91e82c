"""The metrics of the confidence benchmarks."""

from collections.abc import Iterator, Sequence

from ..metrics.error_rates import count_calibration_terms, count_low_confidence_errors
from ..modeling.decoding_results import Word
from .protocols import BlockCounts

LabelledWords = list[tuple[Word, bool]]  # each word of a block of text, and whether it is wrong


def count_confidence_terms(blocks: Sequence[LabelledWords]) -> Iterator[BlockCounts]:
    """Yield the terms of `errors_in_doubt` and `calibration_error` for each of `blocks`.

    Args:
        blocks: For each block, its words and whether each is wrong.

    Yields:
        For each block, the numerator and denominator of both metrics.
    """
    scores = [[(word["score"], is_error) for word, is_error in block] for block in blocks]
    for errors, differences in zip(count_low_confidence_errors(scores), count_calibration_terms(scores), strict=True):
        yield {"errors_in_doubt": errors, "calibration_error": differences}
