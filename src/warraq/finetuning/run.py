"""Fine-tune in two stages, the processor and then the weights, and keep the weights only if validation shows a gain."""

import logging
from collections.abc import Iterable, Sequence
from math import isfinite, sqrt
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from accelerate import PartialState
from transformers import AutoModel, AutoProcessor

from ..documents.output_files import atomic_output_path
from ..evaluation import System, score_rows
from ..evaluation.gold import prepare_gold
from ..evaluation.gold_datasets import Record
from ..evaluation.gold_transliteration import ParallelGold
from ..evaluation.protocols import GoldText
from ..inference.checkpoint import ModelName, resolve_checkpoint
from ..inference.export import export_model
from ..inference.provenance import Provenance
from ..inference.runner import Runner
from ..training.trainer import should_use_cpu
from .diacritizer import DiacritizerLearner
from .learner import Learner, replace_processor
from .transliterator import TransliteratorLearner
from .weights import DEFAULT_PASSES, train_weights

logger = logging.getLogger(__name__)

_VALIDATION_STRIDE = 8
# More rows take longer to score, and hardly narrow the estimate.
_MAX_VALIDATION_ROWS = 200
# The one-sided 5% point of McNemar's test.
_MIN_Z_SCORE = 1.645


class FinetuningResult(NamedTuple):
    """The error on the validation rows.

    Attributes:
        metric: The metric's name.
        words: The number of validation words.
        before: The starting model's error, in per cent.
        after: The fine-tuned model's error, in per cent.
    """

    metric: str
    words: int
    before: float
    after: float

    def __str__(self) -> str:
        return f"{self.metric} on {self.words:,} held-back words: {self.before:.2f}% before, {self.after:.2f}% after"


class _Validation(NamedTuple):
    error_rate: float
    wrong_words: set[tuple[int, int]]  # row and word indices


def split_validation_rows(rows: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """Hold out evenly spaced rows.

    Args:
        rows: All gold rows.

    Returns:
        The training rows, and the validation rows.
    """
    if len(rows) < _VALIDATION_STRIDE:
        raise ValueError(
            f"too little text: {len(rows)} passages, and training with validation needs {_VALIDATION_STRIDE}, "
            "or about 400 words"
        )
    stride = max(_VALIDATION_STRIDE, len(rows) // _MAX_VALIDATION_ROWS)
    offset = stride // 2
    return [row for index, row in enumerate(rows) if index % stride != offset], list(rows[offset::stride])


def _validate(system: System, gold_text: GoldText, rows: Sequence[Any]) -> _Validation:
    wrong_words = {(error.row_index, error.word_index) for error in gold_text.list_errors(system, rows)}
    return _Validation(score_rows(system, rows, gold_text)[gold_text.main_metric].value, wrong_words)


def _is_significant_gain(before: _Validation, after: _Validation) -> bool:
    corrected_count = len(before.wrong_words - after.wrong_words)
    corrupted_count = len(after.wrong_words - before.wrong_words)
    is_significant = corrected_count - corrupted_count > _MIN_Z_SCORE * sqrt(corrected_count + corrupted_count)
    return is_significant and after.error_rate < before.error_rate


def _create_learner(gold_text: GoldText, processor: Any, runner: Runner) -> Learner:
    if isinstance(gold_text, ParallelGold):
        return TransliteratorLearner(processor, runner, gold_text.hebrew_tokens)
    return DiacritizerLearner(processor)


def _check_arguments(output: Path, passes: float | None) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise ValueError(f"output={str(output)!r} already exists; choose a new or empty directory")
    if passes is not None and not (passes > 0 and isfinite(passes)):
        raise ValueError(f"passes must be a positive number, got {passes}")


def finetune(
    data: Iterable[Record],
    output: str | PathLike[str],
    *,
    model: ModelName = None,
    passes: float | None = None,
    force: bool = False,
) -> FinetuningResult:
    """Adapt a model to a user's text, and save it. Progress and the inferred rules are logged at level INFO.

    Args:
        data: A `datasets.Dataset`, or any records. For the transliterator they have the texts `judeo_arabic` and
            `arabic`, or the aligned lists `words` and `arabic`. For a diacritizer they have vocalised `text`.
        output: A directory that is new or empty.
        model: The model to start from. The default is the package's model for the task.
        passes: The number of epochs of gradient training. The default is 8.
        force: Keep the trained weights even if validation shows no gain from them.

    Returns:
        The error on the validation rows, before and after.

    Raises:
        ValueError: An argument is invalid, or `data` has too little usable text.
    """
    output = Path(output)
    _check_arguments(output, passes)
    state = PartialState(cpu=should_use_cpu())
    log_level = logging.INFO if state.is_main_process else logging.DEBUG
    gold_text = prepare_gold(data)
    logger.log(log_level, gold_text.description)
    training_rows, validation_rows = split_validation_rows(gold_text.rows)

    checkpoint = resolve_checkpoint(model, gold_text.task)
    runner = Runner(checkpoint, gold_text.task)
    starting_processor = AutoProcessor.from_pretrained(checkpoint)
    # It was fitted on the starting weights and lexicon, and on other editions' conventions.
    starting_processor.confidence_model = None
    learner = _create_learner(gold_text, starting_processor, runner)
    before = _validate(runner, gold_text, validation_rows)
    processor = learner.fit_processor(training_rows)
    after = _validate(replace_processor(runner, processor), gold_text, validation_rows)
    is_processor_harmful = _is_significant_gain(after, before)
    if is_processor_harmful:
        logger.log(log_level, "Validation shows a loss from the new rules and words, so they are discarded.")
        processor = starting_processor
        after = before

    with TemporaryDirectory() as directory_name:
        work_directory = Path(directory_name)
        weights_directory = checkpoint
        # With too few validation errors left, not even a perfect model would show a gain.
        if force or _is_significant_gain(after, _Validation(0.0, set())):
            network = AutoModel.from_pretrained(checkpoint)
            word_count = gold_text.count_words(training_rows)
            train_weights(
                network, processor, learner, training_rows, word_count, passes or DEFAULT_PASSES, work_directory
            )
            export_model(network, processor, work_directory / "model")
            trained = _validate(Runner(work_directory / "model"), gold_text, validation_rows)
            if force or _is_significant_gain(after, trained):
                weights_directory = work_directory / "model"
                after = trained
        if weights_directory == checkpoint:
            logger.log(log_level, "Validation shows no gain from gradient training, so the weights are unchanged.")

        result = FinetuningResult(
            gold_text.main_metric_name, gold_text.count_words(validation_rows), before.error_rate, after.error_rate
        )
        if state.is_main_process:
            if not is_processor_harmful:
                # Validation is over, so its rows can be counted too.
                processor = learner.fit_processor(gold_text.rows)
            for line in learner.describe_processor(processor):
                logger.info(line)
            with atomic_output_path(output) as directory:
                export_model(AutoModel.from_pretrained(weights_directory), processor, directory)
                Provenance.read(checkpoint).after_finetuning(gold_text.count_words(gold_text.rows), *result).write(
                    directory
                )
    state.wait_for_everyone()
    return result
