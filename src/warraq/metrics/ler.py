"""Label error rate. `evaluate` copies this file elsewhere to load it, so its imports are absolute."""

import evaluate

from warraq.metrics.error_rates import compute_percentage, count_letter_errors, sum_letter_error_rates
from warraq.metrics.text_pairs import FORM_DESCRIPTION, build_text_pair_info, reduce_texts


class Ler(evaluate.Metric):
    """Label error rate; `compute` takes `predictions`, `references` and optionally `form`."""

    def _info(self) -> evaluate.MetricInfo:
        return build_text_pair_info(
            "Edit distance as a percentage of the reference's length. `ler` sums over all texts; "
            "`mean_ler` averages each text's rate, as Terner et al. (2020) do. " + FORM_DESCRIPTION
        )

    def _compute(self, predictions: list[str], references: list[str], form: str | None = None) -> dict[str, float]:
        predictions = reduce_texts(predictions, form)
        references = reduce_texts(references, form)
        return {
            "ler": compute_percentage(count_letter_errors(predictions, references)),
            "mean_ler": compute_percentage(sum_letter_error_rates(predictions, references)),
        }
