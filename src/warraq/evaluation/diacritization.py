"""The diacritizers' benchmarks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..datasets_scripts.builder import VocalisedRow
from ..metrics.diacritic_errors import EXACT, HOUSE_NEUTRAL, MARKED_ONLY, count_diacritic_errors, has_diacritic_error
from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_letters import reduce_to_form, strip_marks
from ..modeling.text_styles import FULL, QAMUS, TASHKEELA
from ..modeling.utils_formats import DIACRITIZATION
from .confidence import LabelledWords, count_confidence_terms
from .corpus_benchmark import CorpusBenchmark
from .protocols import BlockCounts, Result, System

_LINES_PER_BLOCK = 25


def _split_blocks(line_count: int) -> list[slice]:
    return [slice(start, start + _LINES_PER_BLOCK) for start in range(0, line_count, _LINES_PER_BLOCK)]


@dataclass(frozen=True)
class DiacritizationBenchmark(CorpusBenchmark):
    """Removes the marks of vocalised lines, and scores their restoration.

    Attributes:
        comparison: One of `diacritic_errors.COMPARISONS`.
        style: The vocalisation style that the system is asked for.
        input_form: The key of `FORMS` that the input is reduced to.
        scores_confidence: Report the metrics of the words' scores, instead of error rates.
    """

    task: ClassVar[str] = DIACRITIZATION

    comparison: str = EXACT
    style: str = TASHKEELA
    input_form: str = "unmarked"
    scores_confidence: bool = False

    @property
    def requires_alternatives(self) -> bool:
        """Whether the system must return scores."""
        return self.scores_confidence

    def _run_system(self, system: System, references: list[str], return_words: bool) -> Sequence[Result]:
        texts = [reduce_to_form(strip_marks(reference), self.input_form) for reference in references]
        return system(texts, style=self.style, return_words=return_words)

    def count_by_block(self, system: System, rows: Sequence[VocalisedRow]) -> Iterator[BlockCounts]:
        """Run `system` on `rows`, and yield the counts of each block of lines.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Returns:
            For each block, the numerator and denominator of each metric.
        """
        if self.scores_confidence:
            return count_confidence_terms(self.label_words(system, rows))
        references = [row["text"] for row in rows]
        predictions = [result["text"] for result in self._run_system(system, references, return_words=False)]
        return (
            count_diacritic_errors(predictions[block], references[block], self.comparison)
            for block in _split_blocks(len(rows))
        )

    def label_words(self, system: System, rows: Sequence[VocalisedRow]) -> list[LabelledWords]:
        """Run `system` on `rows`, and return for each block of lines its words, and whether each is wrong.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Returns:
            One list of (word record, is_error) pairs for each block.
        """
        references = [row["text"] for row in rows]
        results = self._run_system(system, references, return_words=True)
        return [
            [
                (word, has_diacritic_error(word["text"], reference_word, self.comparison))
                for result, reference in zip(results[block], references[block], strict=True)
                for word, reference_word in zip(result["words"], ARABIC_WORD.findall(reference), strict=True)
            ]
            for block in _split_blocks(len(rows))
        ]


DIACRITIZATION_BENCHMARKS = {
    "fadel": DiacritizationBenchmark("fadel"),
    "fadel-no-hamza": DiacritizationBenchmark("fadel", input_form="letters"),
    "fadel-confidence": DiacritizationBenchmark("fadel", scores_confidence=True),
    "books-confidence": DiacritizationBenchmark("vocalised", comparison=HOUSE_NEUTRAL, scores_confidence=True),
    "books": DiacritizationBenchmark("vocalised", comparison=HOUSE_NEUTRAL),
    "books-full": DiacritizationBenchmark("vocalised", comparison=HOUSE_NEUTRAL, style=FULL),
    "qamus": DiacritizationBenchmark("qamus", style=QAMUS),
    "qamus-marked": DiacritizationBenchmark("qamus", comparison=MARKED_ONLY),
}
