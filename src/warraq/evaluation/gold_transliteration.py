"""A user's Judeo-Arabic text and its edition, as gold for the transliterator."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import ClassVar, Self

from ..alignment import align_texts, count_pairs, detect_edition_form, extract_letters, split_row
from ..datasets_scripts.builder import Row
from ..inference.runner import load_runner
from ..modeling.text_letters import ARABIC_LETTERS, MARKS, normalize_to_paper_form, reduce_to_form
from ..modeling.utils_formats import TRANSLITERATION
from ..rule_induction import SpellingVariation
from .gold_datasets import Record, get_text_column
from .protocols import BlockCounts, System, WordError
from .transliteration import count_reading_errors, extract_predicted_readings

_NON_ARABIC_CHARACTER = re.compile(f"[^{ARABIC_LETTERS}{MARKS}]")
_MAX_FORM_SAMPLE_ROWS = 100


def predict_readings(system: System, rows: Sequence[Row]) -> list[list[str]]:
    """Run a system with its default options.

    Args:
        system: A transliterator.
        rows: Aligned rows.

    Returns:
        For each row and token, the letters of the output in the row's form, or "" if the token has no reference.
    """
    results = system([" ".join(row["words"]) for row in rows])
    return [extract_predicted_readings(row, result) for row, result in zip(rows, results, strict=True)]


def _parse_aligned_record(record: Record, number: int) -> Row:
    words = record.get("words")
    readings = record.get("arabic")
    if not (isinstance(words, list | tuple) and isinstance(readings, list | tuple)):
        raise ValueError(f"record {number}: 'words' and 'arabic' must be lists; name a text column 'judeo_arabic'")
    flags = record.get("hebrew") or [False] * len(words)
    if not isinstance(flags, list | tuple) or not len(words) == len(readings) == len(flags):
        raise ValueError(f"record {number}: 'arabic' and 'hebrew' must each have {len(words)} items, like 'words'")
    for word, reading in zip(words, readings, strict=True):
        if not (isinstance(word, str) and len(word.split()) == 1 and isinstance(reading, str | None)):
            raise ValueError(f"record {number}: expected one token and its reading, got {word!r} and {reading!r}")
    return Row(
        work="user",
        section="",
        words=[word.strip() for word in words],
        arabic=[_NON_ARABIC_CHARACTER.sub("", normalize_to_paper_form(reading or "")) for reading in readings],
        hebrew=[bool(flag) for flag in flags],
        form="paper",
    )


def _detect_form(rows: list[Row]) -> str:
    sample = rows[:: len(rows) // _MAX_FORM_SAMPLE_ROWS + 1]
    results = load_runner(None, TRANSLITERATION)([" ".join(row["words"]) for row in sample], keep_hebrew=False)
    return detect_edition_form(
        (extract_letters(token), reading)
        for row, result in zip(sample, results, strict=True)
        for token, reading in zip(result["text"].split(" "), row["arabic"], strict=True)
        if reading
    )


class ParallelGold:
    """The `GoldText` of transliteration: the aligned pairs that differ only in spelling, in the edition's own form.

    The package's default model does the aligning, so that every model is scored on the same pairs.

    Args:
        rows: Aligned rows.
        hebrew_tokens: The tokens that are Hebrew by the user's decision, and not by the aligner's estimate.
        form: What their readings record, or None to detect it.
        coverage: A summary of the alignment, with which `description` begins.
    """

    task: ClassVar[str] = TRANSLITERATION
    main_metric: ClassVar[str] = "ler"
    main_metric_name: ClassVar[str] = "LER"

    def __init__(self, rows: list[Row], hebrew_tokens: set[str], form: str | None = None, coverage: str = "") -> None:
        self.hebrew_tokens = hebrew_tokens
        variation = SpellingVariation(pair for row in rows for pair in zip(row["words"], row["arabic"], strict=True))
        explained_rows = []
        for row in rows:
            pairs = zip(row["words"], row["arabic"], strict=True)
            readings = [reading if variation.is_same_word(token, reading) else "" for token, reading in pairs]
            if any(readings):
                explained_rows.append(row | {"arabic": readings})
        if not explained_rows:
            raise ValueError("no word in 'words' is a Judeo-Arabic spelling of its reading in 'arabic'")

        form = form or _detect_form(explained_rows)
        self.rows: list[Row] = []
        for index, row in enumerate(explained_rows):
            readings = [reduce_to_form(reading, form) for reading in row["arabic"]]
            self.rows.append(row | {"section": str(index), "form": form, "arabic": readings})
        pair_count = count_pairs(self.rows)
        self.description = (
            f'{coverage}{pair_count:,} pairs differ only in spelling, and are used in the form "{form}". '
            f"{count_pairs(rows) - pair_count:,} are variants or misprints, and are left out."
        )

    @classmethod
    def from_aligned_records(cls, records: Sequence[Record]) -> Self:
        """Return the gold text of `records` that have the lists `words` and `arabic`, and optionally `hebrew`.

        Args:
            records: The dataset's records.

        Returns:
            The gold text, in the form that its readings have.
        """
        rows = [_parse_aligned_record(record, number) for number, record in enumerate(records, start=1)]
        flag_counts = Counter(token for row in rows for token in compress(row["words"], row["hebrew"]))
        # A single flag often reflects a quotation around the token, or an aligner's estimate.
        hebrew_tokens = {token for token, count in flag_counts.items() if count > 1}
        return cls([part for row in rows for part in split_row(row)], hebrew_tokens)

    @classmethod
    def from_parallel_records(cls, records: Sequence[Record]) -> Self:
        """Align `records` that have the texts `judeo_arabic` and `arabic`, and return their gold text.

        Args:
            records: The dataset's records.

        Returns:
            The gold text, in the form that its readings have.
        """
        pairs = zip(get_text_column(records, "judeo_arabic"), get_text_column(records, "arabic"), strict=True)
        alignment = align_texts(list(pairs), load_runner(None, TRANSLITERATION))
        return cls(alignment.rows, alignment.hebrew_tokens, alignment.rows[0]["form"], f"{alignment}\n")

    def count_words(self, rows: Sequence[Row]) -> int:
        """Return the number of tokens in `rows` that have a reading.

        Args:
            rows: The rows with their references.

        Returns:
            The total over all rows.
        """
        return count_pairs(rows)

    def count_by_block(self, system: System, rows: Sequence[Row]) -> Iterator[BlockCounts]:
        """Run `system` on `rows`, and yield the terms of `ler` and `word_errors` for each row.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Yields:
            For each block, the numerator and denominator of each metric.
        """
        for row, predictions in zip(rows, predict_readings(system, rows), strict=True):
            yield count_reading_errors(predictions, row["arabic"])

    def list_errors(self, system: System, rows: Sequence[Row]) -> list[WordError]:
        """Run `system` on `rows`, and return the words that are misread or left in Hebrew script.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Returns:
            One record for each wrong word, with its context.
        """
        return [
            WordError.create(row_index, word_index, row["words"], prediction, reference)
            for row_index, (row, predictions) in enumerate(zip(rows, predict_readings(system, rows), strict=True))
            for word_index, (prediction, reference) in enumerate(zip(predictions, row["arabic"], strict=True))
            if prediction != reference
        ]
