"""Word error rate. `evaluate` copies this file elsewhere to load it, so its imports are absolute."""

import evaluate

from warraq.metrics.error_rates import compute_percentage, count_word_errors
from warraq.metrics.text_pairs import FORM_DESCRIPTION, build_text_pair_info, reduce_texts


class WordErrors(evaluate.Metric):
    """Word error rate; `compute` takes `predictions`, `references` and optionally `form`."""

    def _info(self) -> evaluate.MetricInfo:
        return build_text_pair_info(
            "Wrong, missing and extra words as a percentage of the reference's words. " + FORM_DESCRIPTION
        )

    def _compute(self, predictions: list[str], references: list[str], form: str | None = None) -> dict[str, float]:
        predictions = reduce_texts(predictions, form)
        references = reduce_texts(references, form)
        return {"word_errors": compute_percentage(count_word_errors(predictions, references))}
