"""The interfaces of a system under evaluation, a benchmark, and a user's gold text."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from ..metrics.error_rates import Counts

Result = dict[str, Any]  # `text`, and `words` with `return_words=True`
BlockCounts = dict[str, Counts]  # for one block of text, the terms of each metric

_CONTEXT_WORD_COUNT = 5


class System(Protocol):
    """A model, a baseline or another tool, called like the pipeline."""

    def __call__(self, texts: list[str], /, **options: Any) -> Sequence[Result]:
        """Convert `texts` with the task's `options`, and return one result for each."""
        ...


class Scorer(Protocol):
    """Defines how a system is run on rows, and which metrics are computed."""

    task: ClassVar[str]

    def count_by_block(self, system: System, rows: Sequence[Any]) -> Iterator[BlockCounts]:
        """Run `system` on `rows`, and yield the counts of each block that the bootstrap resamples.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Returns:
            For each block, the numerator and denominator of each metric.
        """
        ...


class Benchmark(Scorer, Protocol):
    """A dataset together with the metrics that are computed on it."""

    @property
    def splits(self) -> tuple[str, ...]:
        """The names of the splits that can be scored."""
        ...

    @property
    def requires_alternatives(self) -> bool:
        """Whether a system must choose among scored readings and languages, which the baselines cannot."""
        ...

    def load_rows(self, split: str) -> list[Any]:
        """Load the rows of `split`, in the type that `count_by_block` takes.

        Args:
            split: The name of a split.

        Returns:
            The rows, in order.
        """
        ...


class WordError(NamedTuple):
    """A word for which a system's output differs from the gold text.

    Attributes:
        row_index: The index of the word's row.
        word_index: Its index in that row.
        source: The system's input word.
        prediction: The system's output, as it is compared.
        reference: The gold word.
        left_context: The input words before it.
        right_context: The input words after it.
    """

    row_index: int
    word_index: int
    source: str
    prediction: str
    reference: str
    left_context: str
    right_context: str

    @classmethod
    def create(cls, row_index: int, word_index: int, words: Sequence[str], prediction: str, reference: str) -> Self:
        """Return the error at `word_index`, with its source and context taken from the row's input `words`.

        Args:
            row_index: The index of the row.
            word_index: The index of the word in `words`.
            words: The row's input tokens.
            prediction: The system's text.
            reference: The expected text.

        Returns:
            The error record.
        """
        left = " ".join(words[max(word_index - _CONTEXT_WORD_COUNT, 0) : word_index])
        right = " ".join(words[word_index + 1 : word_index + 1 + _CONTEXT_WORD_COUNT])
        return cls(row_index, word_index, words[word_index], prediction, reference, left, right)


class GoldText(Scorer, Protocol):
    """A user's own text, prepared for scoring and fine-tuning.

    Attributes:
        main_metric: The key of the metric that fine-tuning reports.
        main_metric_name: Its name in messages.
        rows: The text, in the corpora's row format for the task.
        description: A summary of what is used.
    """

    main_metric: ClassVar[str]
    main_metric_name: ClassVar[str]
    rows: list[Any]
    description: str

    def count_words(self, rows: Sequence[Any]) -> int:
        """Return the number of scored words in `rows`.

        Args:
            rows: The rows with their references.

        Returns:
            The total over all rows.
        """
        ...

    def list_errors(self, system: System, rows: Sequence[Any]) -> list[WordError]:
        """Run `system` on `rows`, and return its wrong words in order.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Returns:
            One record for each wrong word, with its context.
        """
        ...
