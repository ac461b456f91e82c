"""The interface of the task-specific steps of fine-tuning."""

from collections.abc import Sequence
from copy import copy
from typing import Any, ClassVar, Protocol

from ..inference.runner import Runner
from ..modeling.processing_base import LexiconProcessor
from ..training.corpus import TrainingCorpus
from ..training.recipe import Source


class Learner(Protocol):
    """Adapts a starting model's processor to gold rows, and prepares those rows for gradient training."""

    learning_rate: ClassVar[float]

    def fit_processor(self, rows: Sequence[Any]) -> LexiconProcessor:
        """Return a copy of the starting processor with all that `rows` teach without gradient steps.

        Args:
            rows: The user's rows.

        Returns:
            The fitted processor.
        """
        ...

    def describe_processor(self, processor: Any) -> list[str]:
        """Return the lines that tell the user what a result of `fit_processor` has inferred.

        Args:
            processor: A result of `fit_processor`.

        Returns:
            Lines for the log, without line ends.
        """
        ...

    def build_training_rows(self, rows: Sequence[Any], processor: Any) -> list[Any]:
        """Return `rows` as the network is trained on them, given the result of `fit_processor`.

        Args:
            rows: The user's rows.
            processor: A result of `fit_processor`.

        Returns:
            The training rows.
        """
        ...

    def build_lexicon(self, training_rows: Sequence[Any]) -> Any:
        """Return the starting lexicon with the counts of `training_rows` added.

        Args:
            training_rows: A result of `build_training_rows`.

        Returns:
            A new lexicon.
        """
        ...

    def load_corpus(self, source: Source) -> TrainingCorpus:
        """Load the training rows that `source` names, with their folds.

        Args:
            source: A source of the training recipe.

        Returns:
            The corpus from which batches are sampled.
        """
        ...


def replace_processor(runner: Runner, processor: LexiconProcessor) -> Runner:
    """Return a runner with the weights of `runner`, and the lexicon and adaptation of `processor`.

    Args:
        runner: The starting model's runner.
        processor: A result of `fit_processor`.

    Returns:
        A shallow copy of `runner`.
    """
    runner = copy(runner)
    runner.processor = processor.get_task_processor()
    return runner
