"""A user's vocalised text, as gold for a diacritizer."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from ..datasets_scripts.builder import VocalisedRow
from ..datasets_scripts.vocalised import split_passages
from ..metrics.diacritic_errors import MARKED_ONLY, count_diacritic_errors, has_diacritic_error, pair_words
from ..modeling.features_labels import regularize_spelling
from ..modeling.text_arabic import ARABIC_WORD, VOWEL_BITS, render_spelling
from ..modeling.text_letters import strip_marks
from ..modeling.text_styles import TASHKEELA
from ..modeling.utils_formats import DIACRITIZATION
from .gold_datasets import Record, get_text_column
from .protocols import BlockCounts, System, WordError

# A passage counts as vocalised if more than this share of its letters has a vowel.
_MIN_VOCALISED_SHARE = 0.15


def _regularize_word(word: re.Match[str]) -> str:
    return render_spelling(regularize_spelling(word.group(), TASHKEELA))


def _is_vocalised(text: str) -> bool:
    marks = b"".join(regularize_spelling(word, TASHKEELA).marks for word in ARABIC_WORD.findall(text))
    return sum(bool(mark_class & VOWEL_BITS) for mark_class in marks) > _MIN_VOCALISED_SHARE * len(marks)


def _predict_texts(system: System, rows: Sequence[VocalisedRow]) -> list[str]:
    return [result["text"] for result in system([strip_marks(row["text"]) for row in rows], style=TASHKEELA)]


class VocalisedGold:
    """The `GoldText` of diacritization. Only the letters that the text marks are scored.

    The rows have the default style, so that a fine-tuned model follows the text's conventions without any option.

    Args:
        records: Records with vocalised `text`.
    """

    task: ClassVar[str] = DIACRITIZATION
    main_metric: ClassVar[str] = "wer"
    main_metric_name: ClassVar[str] = "marked-only WER"

    def __init__(self, records: Sequence[Record]) -> None:
        text = ARABIC_WORD.sub(_regularize_word, "\n".join(get_text_column(records, "text")))
        passages = filter(_is_vocalised, split_passages(text))
        self.rows = [VocalisedRow(work="user", text=passage, style=TASHKEELA) for passage in passages]
        if not self.rows:
            raise ValueError("the target has no vocalised Arabic; for the transliterator, also give its source")
        self.description = f"{self.count_words(self.rows):,} words are in vocalised passages."

    def count_words(self, rows: Sequence[VocalisedRow]) -> int:
        """Return the number of Arabic words in `rows`.

        Args:
            rows: The rows with their references.

        Returns:
            The total over all rows.
        """
        return sum(len(ARABIC_WORD.findall(row["text"])) for row in rows)

    def count_by_block(self, system: System, rows: Sequence[VocalisedRow]) -> Iterator[BlockCounts]:
        """Run `system` on `rows`, and yield the counts of each row.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Yields:
            For each block, the numerator and denominator of each metric.
        """
        for row, prediction in zip(rows, _predict_texts(system, rows), strict=True):
            yield count_diacritic_errors([prediction], [row["text"]], MARKED_ONLY)

    def list_errors(self, system: System, rows: Sequence[VocalisedRow]) -> list[WordError]:
        """Run `system` on `rows`, and return the words with a wrong mark.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Returns:
            One record for each wrong word, with its context.
        """
        errors = []
        for row_index, (row, text) in enumerate(zip(rows, _predict_texts(system, rows), strict=True)):
            pairs, _ = pair_words(text, row["text"])
            words = [strip_marks(reference) for _, reference in pairs]
            for word_index, (prediction, reference) in enumerate(pairs):
                if has_diacritic_error(prediction, reference, MARKED_ONLY):
                    errors.append(WordError.create(row_index, word_index, words, prediction or "", reference))
        return errors
