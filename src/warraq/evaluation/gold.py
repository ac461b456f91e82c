"""Prepare a user's own gold text for scoring. `warraq evaluate` and `warraq finetune` share this."""

from collections import Counter
from collections.abc import Iterable

from .gold_datasets import ALIGNED_COLUMNS, PARALLEL_COLUMNS, VOCALISED_COLUMNS, Record
from .gold_diacritization import VocalisedGold
from .gold_transliteration import ParallelGold
from .protocols import GoldText, WordError


def prepare_gold(data: Iterable[Record]) -> GoldText:
    """Align or filter a user's records, for the task that their columns imply.

    Args:
        data: A `datasets.Dataset`, or any records. For transliteration they have the texts `judeo_arabic` and
            `arabic`, or the aligned lists `words` and `arabic`. For diacritization they have vocalised `text`.

    Returns:
        The gold text. Score a model with `score_rows(model, gold.rows, gold)`.

    Raises:
        ValueError: The columns fit no task, or nothing in them can be scored.
    """
    records = list(data)
    columns = {column for record in records for column in record}
    if columns >= set(ALIGNED_COLUMNS):
        return ParallelGold.from_aligned_records(records)
    if columns >= set(PARALLEL_COLUMNS):
        return ParallelGold.from_parallel_records(records)
    if columns >= set(VOCALISED_COLUMNS):
        return VocalisedGold(records)
    raise ValueError(
        f"records need the columns judeo_arabic and arabic, words and arabic, or text; these have {sorted(columns)}"
    )


def count_confusions(errors: Iterable[WordError]) -> Counter[tuple[str, str]]:
    """Return how often each (prediction, reference) pair occurs in `errors`.

    Args:
        errors: A result of `list_errors`.

    Returns:
        The counts by (prediction, reference).
    """
    return Counter((error.prediction, error.reference) for error in errors)
