"""The input format that the `evaluate` metrics share."""

from collections.abc import Sequence

import datasets
import evaluate

from ..modeling.text_letters import FORMS, normalize_to_paper_form, reduce_to_form

FORM_DESCRIPTION = f"`form` first reduces both sides to what an edition records: one of {', '.join(FORMS)}."


def build_text_pair_info(description: str) -> evaluate.MetricInfo:
    """Describe a metric that compares two lists of strings.

    Args:
        description: What the metric computes.

    Returns:
        The value for the metric's `_info`.
    """
    return evaluate.MetricInfo(
        description=description,
        citation="",
        inputs_description="predictions and references: lists of strings, of the same length.",
        features=datasets.Features(predictions=datasets.Value("string"), references=datasets.Value("string")),
    )


def reduce_texts(texts: Sequence[str], form: str | None) -> list[str]:
    """Remove from Arabic texts the distinctions that an edition's form does not record.

    Args:
        texts: Texts in Arabic script.
        form: A key of `FORMS`, or None to leave the texts unchanged.

    Returns:
        The reduced texts.
    """
    if form is None:
        return list(texts)
    if form not in FORMS:
        raise ValueError(f"form={form!r} is unknown; choose from {', '.join(FORMS)}")
    return [reduce_to_form(normalize_to_paper_form(text), form) for text in texts]
