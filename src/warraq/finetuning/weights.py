"""The gradient steps of fine-tuning."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import PreTrainedModel, set_seed

from ..modeling.processing_base import LexiconProcessor
from ..pipelines import ARCHITECTURES
from ..training.corpus import FOLD_COUNT
from ..training.recipe import Recipe, Source, Stage
from ..training.trainer import build_trainer, build_training_arguments
from .learner import Learner

DEFAULT_PASSES = 8

_WORDS_PER_WINDOW = 48
# A short text gets smaller batches, and a minimum number of steps.
_MIN_WINDOWS_PER_BATCH = 6
_MAX_WINDOWS_PER_BATCH = 24
_MIN_STEPS = 40
_TRAINER_SETTINGS = {"warmup_steps": 4, "save_strategy": "no", "logging_strategy": "no", "weight_decay": 0.0}


def _plan_stage(source: Source, word_count: int, passes: float, learning_rate: float) -> Stage:
    window_count = passes * word_count / _WORDS_PER_WINDOW / PartialState().num_processes
    batch_size = min(max(round(window_count / _MIN_STEPS), _MIN_WINDOWS_PER_BATCH), _MAX_WINDOWS_PER_BATCH)
    min_steps = round(_MIN_STEPS * min(passes / DEFAULT_PASSES, 1))
    step_count = max(round(window_count / batch_size), min_steps, 1)
    return Stage("finetuning", step_count, learning_rate, [source], batch_size, _WORDS_PER_WINDOW)


def train_weights(
    model: PreTrainedModel,
    processor: LexiconProcessor,
    learner: Learner,
    rows: Sequence[Any],
    word_count: int,
    passes: float,
    work_directory: Path,
) -> None:
    """Train a model in place.

    Args:
        model: The starting model.
        processor: The result of `learner.fit_processor(rows)`.
        learner: The steps that depend on the task.
        rows: The gold rows to train on.
        word_count: The number of labelled words in `rows`.
        passes: The number of epochs.
        work_directory: A temporary directory.
    """
    training_rows = learner.build_training_rows(rows, processor)
    path = work_directory / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in training_rows), encoding="ascii")
    source = Source(str(path), retype=True)
    fold_lexicons = []
    if processor.lexicon:
        # As in pretraining, a fold is read with a lexicon that has not counted it.
        rows_with_folds = list(zip(training_rows, learner.load_corpus(source).folds, strict=True))
        for held_out_fold in range(FOLD_COUNT):
            fold_lexicons.append(learner.build_lexicon([row for row, fold in rows_with_folds if fold != held_out_fold]))

    stage = _plan_stage(source, word_count, passes, learner.learning_rate)
    architecture = next(name for name, classes in ARCHITECTURES.items() if isinstance(model, classes.model))
    recipe = Recipe([stage], architecture, trainer=_TRAINER_SETTINGS)
    set_seed(recipe.seed)
    arguments = build_training_arguments(recipe, stage, work_directory)
    build_trainer(recipe, stage, arguments, model, processor, fold_lexicons).train()
