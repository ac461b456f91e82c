"""The base of the benchmarks whose rows come from one of the corpora."""

from dataclasses import dataclass
from typing import Any

from ..datasets_scripts import load


@dataclass(frozen=True)
class CorpusBenchmark:
    """Loads a benchmark's rows from a dataset builder.

    Attributes:
        dataset: The corpus's name, as `datasets_scripts.load` takes it.
        splits: The splits that can be scored.
    """

    dataset: str
    splits: tuple[str, ...] = ("validation", "test")

    def load_rows(self, split: str) -> list[Any]:
        """Load the corpus's rows for `split`.

        Args:
            split: The name of a split.

        Returns:
            The rows, in order.
        """
        return list(load(self.dataset, split))
