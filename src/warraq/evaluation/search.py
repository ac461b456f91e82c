"""The search helpers' benchmark, on aligned words without their context."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar

from ..datasets_scripts.builder import Row
from ..modeling.text_hebrew import HEBREW_WORD
from ..modeling.text_letters import reduce_to_form
from ..modeling.utils_formats import TRANSLITERATION
from ..search import rank_readings, search_key
from .corpus_benchmark import CorpusBenchmark
from .protocols import BlockCounts, System

_WORDS_PER_BLOCK = 400
_READING_COUNT = 5


class SearchBenchmark(CorpusBenchmark):
    """Recall and collisions of `search_key`, and recall of a query's five best readings."""

    task: ClassVar[str] = TRANSLITERATION
    requires_alternatives = True

    def count_by_block(self, system: System, rows: Sequence[Row]) -> Iterator[BlockCounts]:
        """Run `system` on each distinct word of `rows`, and yield the counts of each block of words.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Yields:
            For each block, the numerator and denominator of each metric.
        """
        pairs = [
            (HEBREW_WORD.findall(token)[0], reduce_to_form(reading, "unmarked"))
            for row in rows
            for token, reading in zip(row["words"], row["arabic"], strict=True)
            if reading
        ]
        queries = list(dict(pairs))
        results = system(queries, keep_hebrew=False, marks=False, return_words=True)
        best_readings = {
            query: rank_readings(query, result["words"], _READING_COUNT)
            for query, result in zip(queries, results, strict=True)
        }
        readings_by_key = defaultdict(set)
        for _, reading in pairs:
            readings_by_key[search_key(reading)].add(reading)

        seen_readings: set[str] = set()
        for start in range(0, len(pairs), _WORDS_PER_BLOCK):
            block = pairs[start : start + _WORDS_PER_BLOCK]
            new_readings = {reading for _, reading in block} - seen_readings
            seen_readings |= new_readings
            collision_count = sum(len(readings_by_key[search_key(reading)]) > 1 for reading in new_readings)
            yield {
                "same_key": (sum(search_key(query) == search_key(reading) for query, reading in block), len(block)),
                "colliding_words": (collision_count, len(new_readings)),
                "in_top_five": (sum(reading in best_readings[query] for query, reading in block), len(block)),
            }
