"""Score a model, a baseline or another tool on the fixed splits."""

from collections.abc import Sequence
from typing import Any

from ..metrics.error_rates import MetricEstimate, bootstrap_rate
from .beam import BeamBenchmark
from .diacritization import DIACRITIZATION_BENCHMARKS
from .geniza import GenizaBenchmark
from .protocols import Benchmark, Scorer, System
from .search import SearchBenchmark
from .transliteration import TRANSLITERATION_BENCHMARKS

__all__ = ["BENCHMARKS", "Benchmark", "System", "get_benchmark", "score_benchmark", "score_rows"]

BENCHMARKS: dict[str, Benchmark] = {
    **TRANSLITERATION_BENCHMARKS,
    "geniza": GenizaBenchmark(),
    "kuzari-beam": BeamBenchmark("kuzari"),
    "amanat-beam": BeamBenchmark("amanat", splits=("test",)),
    "search": SearchBenchmark("kuzari"),
    **DIACRITIZATION_BENCHMARKS,
}


def get_benchmark(name: str) -> Benchmark:
    """Look up a benchmark.

    Args:
        name: A key of `BENCHMARKS`.

    Returns:
        The benchmark.
    """
    if name not in BENCHMARKS:
        raise ValueError(f"benchmark {name!r} is unknown; choose from {', '.join(BENCHMARKS)}")
    return BENCHMARKS[name]


def score_rows(system: System, rows: Sequence[Any], scorer: Scorer) -> dict[str, MetricEstimate]:
    """Score a system on the given rows.

    Args:
        system: A model, a baseline or another tool.
        rows: Rows in the scorer's format.
        scorer: A benchmark or a gold text, which defines the options and the metrics.

    Returns:
        An estimate for each metric.
    """
    blocks = list(scorer.count_by_block(system, rows))
    return {metric: bootstrap_rate([counts[metric] for counts in blocks]) for metric in blocks[0]}


def score_benchmark(system: System, name: str, split: str, stride: int = 1) -> dict[str, MetricEstimate]:
    """Score a system on a split of a benchmark.

    Args:
        system: A model, a baseline or another tool.
        name: A key of `BENCHMARKS`.
        split: "validation" or "test".
        stride: Score only every `stride`-th row, for slow systems.

    Returns:
        An estimate for each metric.
    """
    benchmark = get_benchmark(name)
    if split not in benchmark.splits:
        raise ValueError(f"benchmark {name!r} has no split {split!r}; choose from {', '.join(benchmark.splits)}")
    return score_rows(system, benchmark.load_rows(split)[::stride], benchmark)
