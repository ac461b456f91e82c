"""The benchmark of a word's five best readings, and of reranking them by word frequency."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import ClassVar

from ..alignment import extract_letters
from ..datasets_scripts import load
from ..datasets_scripts.builder import Row
from ..modeling.decoding_results import Word
from ..modeling.text_letters import reduce_to_form
from ..modeling.utils_formats import TRANSLITERATION
from .corpus_benchmark import CorpusBenchmark
from .protocols import BlockCounts, System
from .transliteration import group_words_by_token, split_blocks

_METRICS = ("first", "first_reranked", "in_top_five")
_BEAM_SIZE = 5
_SMOOTHING_COUNT = 0.1
_FREQUENCY_EXPONENT = 0.5


@cache
def load_word_counts() -> Counter[str]:
    """Count the words that the models of Terner et al. train on, without marks, since those books have few."""
    rows = (row for name in ("kuzari", "synthetic/paper") for row in load(name, "train"))
    return Counter(reduce_to_form(reading, "unmarked") for row in rows for reading in row["arabic"] if reading)


def _rerank_beam(beam: list[tuple[str, float]]) -> str:
    def compute_score(candidate: tuple[str, float]) -> float:
        reading, probability = candidate
        count = load_word_counts()[reduce_to_form(reading, "unmarked")]
        return probability * (count + _SMOOTHING_COUNT) ** _FREQUENCY_EXPONENT

    return max(beam, key=compute_score)[0]


def _check_beam(word: Word, reference: str, form: str) -> tuple[bool, bool, bool]:
    """Return one outcome for each of `_METRICS`."""
    candidates = [word, *word["alternatives"]][:_BEAM_SIZE]
    beam = [(extract_letters(candidate["text"]), candidate["score"]) for candidate in candidates]
    is_correct = [reduce_to_form(reading, form) == reference for reading, _ in beam]
    return is_correct[0], reduce_to_form(_rerank_beam(beam), form) == reference, any(is_correct)


class BeamBenchmark(CorpusBenchmark):
    """Word accuracy of the first reading, of the first after reranking, and of the best five."""

    task: ClassVar[str] = TRANSLITERATION
    requires_alternatives = True

    def count_by_block(self, system: System, rows: Sequence[Row]) -> Iterator[BlockCounts]:
        """Run `system` on `rows`, and yield the counts of each block of tokens.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Yields:
            For each block, the numerator and denominator of each metric.
        """
        texts = [" ".join(row["words"]) for row in rows]
        results = system(texts, keep_hebrew=False, return_words=True)
        for row, text, result in zip(rows, texts, results, strict=True):
            tokens = list(zip(group_words_by_token(text, result), row["arabic"], strict=True))
            for block in split_blocks(row):
                outcomes = [
                    _check_beam(words[0], reference, row["form"]) for words, reference in tokens[block] if reference
                ]
                yield {
                    metric: (sum(outcome[index] for outcome in outcomes), len(outcomes))
                    for index, metric in enumerate(_METRICS)
                }
