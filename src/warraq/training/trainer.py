"""Build the `Trainer` of one stage."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

import torch
from accelerate import PartialState
from transformers import PreTrainedModel, Trainer, TrainingArguments
from transformers.utils import is_torch_tf32_available

from ..evaluation import System, score_benchmark
from ..modeling.lexicon_tables import Lexicon
from ..modeling.processing_base import LexiconProcessor
from ..modeling.utils_formats import TASKS
from ..pipelines import PIPELINES
from .batches import BatchDataset
from .batches_diacritization import ChunkBatches, TaggerBatches
from .batches_transliteration import TransliterationBatches
from .cpu_gru import use_cpu_gru
from .distillation import compute_distillation_loss, load_teacher
from .optimizers import create_optimizer, has_bfloat16
from .recipe import Recipe, Stage, Table, check_field_names

_TRAINER_DEFAULTS: Table = {
    "eval_steps": 1000,
    "logging_steps": 100,
    "save_steps": 500,
    "save_total_limit": 2,
    "warmup_steps": 100,
    "report_to": "none",
    "dataloader_pin_memory": False,
    "ddp_find_unused_parameters": True,
}
# Fields of `TrainingArguments` that a recipe's [trainer] cannot set, with what determines each.
_RESERVED_TRAINER_FIELDS = {
    "learning_rate": "each stage's learning_rate",
    "max_steps": "each stage's steps",
    "num_train_epochs": "each stage's steps",
    "optim": "each stage's optimizer",
    "output_dir": "the --output option",
    "per_device_train_batch_size": "each stage's windows and window_words",
    "push_to_hub": "the --push-to-hub option",
    "remove_unused_columns": "the collator",
    "seed": "the recipe's seed",
}
_BATCH_DATASETS: dict[str, Callable[..., BatchDataset]] = {
    "gru-ctc": TransliterationBatches,
    "tagger": TaggerBatches,
    "lstm-attention": ChunkBatches,
}
_VALIDATION_METRICS = ("ler", "f1", "wer")


def should_use_cpu() -> bool:
    """Return whether to train on CPU by default. Apple's MPS backend is not used, because it has no CTC loss."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator is None or accelerator.type == "mps"


class BenchmarkTrainer(Trainer):
    """A `Trainer` that evaluates through the pipeline, so that its scores are those that users get.

    Attributes:
        eval_dataset: The names of the benchmarks.
        teacher: The model whose predictions replace the labels, if any.
    """

    eval_dataset: list[str]
    teacher: PreTrainedModel | None = None

    def compute_loss(self, model: torch.nn.Module, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """See `Trainer.compute_loss`."""
        if self.teacher is None:
            return super().compute_loss(model, inputs, *args, **kwargs)
        return compute_distillation_loss(model, self.teacher, inputs)

    def evaluate(self, *args: object, **kwargs: object) -> dict[str, float]:
        """Score the model on the validation split of each benchmark. The arguments are ignored.

        Returns:
            The scores in per cent, under the keys "eval_BENCHMARK_METRIC".
        """
        model = self.accelerator.unwrap_model(self.model).eval()
        pipeline_class = PIPELINES[TASKS[model.config.model_type]]
        pipeline = pipeline_class(model=model, processor=self.processing_class, device=self.args.device)
        metrics = {
            f"eval_{benchmark_name}_{metric}": round(estimate.value, 3)
            for benchmark_name in self.eval_dataset
            for metric, estimate in score_benchmark(cast(System, pipeline), benchmark_name, "validation").items()
            if metric in _VALIDATION_METRICS
        }
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics


def build_training_arguments(recipe: Recipe, stage: Stage, output_directory: Path) -> TrainingArguments:
    """Combine the defaults, the recipe's [trainer] table and the stage's settings.

    Args:
        recipe: The recipe of the run.
        stage: One of its stages.
        output_directory: The directory of the run. The stage writes to a subdirectory with its name.

    Returns:
        The arguments of the stage's trainer.

    Raises:
        ValueError: [trainer] has an unknown or reserved field, or an invalid value.
    """
    defaults: Table = {"use_cpu": should_use_cpu(), "eval_strategy": "steps" if recipe.validation else "no"}
    settings = _TRAINER_DEFAULTS | defaults | recipe.trainer | stage.trainer
    check_field_names(settings, TrainingArguments)
    for name, replacement in _RESERVED_TRAINER_FIELDS.items():
        if name in settings:
            raise ValueError(f"[trainer] cannot set {name}={settings[name]!r}; it is determined by {replacement}")
    if settings["eval_strategy"] != "no" and not recipe.validation:
        raise ValueError(f"eval_strategy={settings['eval_strategy']!r} requires benchmarks in the recipe's validation")
    if settings["use_cpu"] or not is_torch_tf32_available():
        # `TrainingArguments` would reject it, and a recipe must run on every device.
        settings.pop("tf32", None)
    arguments = TrainingArguments(
        **settings,
        output_dir=str(output_directory / stage.name),
        max_steps=stage.steps,
        learning_rate=stage.learning_rate,
        seed=recipe.seed,
        per_device_train_batch_size=1,  # an item of a `BatchDataset` is a whole batch
        remove_unused_columns=False,
    )
    if not has_bfloat16(arguments.device):
        arguments.bf16 = False
        arguments.mixed_precision = "no"
    return arguments


def build_trainer(
    recipe: Recipe,
    stage: Stage,
    arguments: TrainingArguments,
    model: PreTrainedModel,
    processor: LexiconProcessor,
    fold_lexicons: Sequence[Lexicon],
) -> Trainer:
    """Create the trainer of one stage.

    Args:
        recipe: The recipe of the run.
        stage: One of its stages.
        arguments: The result of `build_training_arguments`.
        model: The model to train in place.
        processor: Its processor, with the lexicon of all text, which is saved with every checkpoint.
        fold_lexicons: For each fold, the lexicon that was counted without it. Empty for a model without a lexicon.

    Returns:
        The trainer.
    """
    batch_count = stage.steps * arguments.gradient_accumulation_steps * arguments.world_size
    with PartialState().main_process_first():
        batches = _BATCH_DATASETS[recipe.architecture](stage, processor, fold_lexicons, recipe.seed, batch_count)
    model.to(arguments.device)
    if arguments.device.type == "cpu":
        use_cpu_gru(model)
    optimizer = create_optimizer(stage.optimizer, model, stage.learning_rate, arguments.weight_decay)
    trainer = BenchmarkTrainer(
        model=model,
        args=arguments,
        train_dataset=batches,
        eval_dataset=recipe.validation or None,
        data_collator=itemgetter(0),
        processing_class=processor,
        optimizers=(optimizer, None),
    )
    # The encoder-decoder learns from the text that its teacher writes, which is in its batches.
    if stage.teacher and recipe.architecture == "tagger":
        trainer.teacher = load_teacher(stage.teacher, processor).to(arguments.device)
    return trainer
