"""Diacritic and word error rates. `evaluate` copies this file elsewhere to load it, so its imports are absolute."""

import evaluate

from warraq.metrics.diacritic_errors import EXACT, count_diacritic_errors
from warraq.metrics.error_rates import compute_percentage
from warraq.metrics.text_pairs import build_text_pair_info


class Diacritics(evaluate.Metric):
    """DER and WER; `compute` takes `predictions`, `references` and optionally `comparison`."""

    def _info(self) -> evaluate.MetricInfo:
        return build_text_pair_info(
            "Percentages of Arabic letters (`der`) and words (`wer`) with a wrong mark, with and without case endings, "
            'and the mean WER of the texts. `comparison` is "exact", "marked-only" or "house-neutral".'
        )

    def _compute(self, predictions: list[str], references: list[str], comparison: str = EXACT) -> dict[str, float]:
        return {
            name: compute_percentage(counts)
            for name, counts in count_diacritic_errors(predictions, references, comparison).items()
        }
