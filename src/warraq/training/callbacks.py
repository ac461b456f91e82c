"""Trainer callbacks: a time limit, and the provenance record of each checkpoint."""

import time
from collections.abc import Callable
from pathlib import Path

from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from ..inference.provenance import Provenance
from .recipe import Recipe

CheckpointHook = Callable[[Path], object]


class TimeLimitCallback(TrainerCallback):
    """Saves a checkpoint and stops training after a time limit.

    Args:
        minutes: The limit, counted from the creation of the callback.
    """

    def __init__(self, minutes: float) -> None:
        self.deadline = time.monotonic() + 60 * minutes

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: object
    ) -> None:
        """See `TrainerCallback.on_step_end`."""
        # All processes must stop at the same step, so they use the main process's clock.
        [is_expired] = broadcast_object_list([time.monotonic() > self.deadline])
        if is_expired:
            control.should_save = True
            control.should_training_stop = True


def build_provenance(recipe: Recipe, state: TrainerState) -> Provenance:
    """Describe a checkpoint for its model card.

    Args:
        recipe: The recipe of the run.
        state: The trainer's state at the checkpoint.

    Returns:
        The corpora of the recipe, and the validation scores that were logged at the current step.
    """
    dataset_names = {source.dataset for source in recipe.list_sources()}
    file_names = {name for name in dataset_names if name.endswith(".jsonl")}
    results = []
    for entry in state.log_history:
        for key, value in entry.items():
            if entry["step"] == state.global_step and key.startswith("eval_"):
                benchmark_name, metric = key.removeprefix("eval_").split("_", 1)
                results.append((f"{benchmark_name}, validation split", metric.upper(), value))
    return Provenance(
        corpora=sorted(dataset_names - file_names),
        own_data=["The publisher's own text"] if file_names else [],
        results=results,
    )


class ProvenanceCallback(TrainerCallback):
    """Writes the provenance file into each checkpoint. It is written last, so it marks the checkpoint as complete.

    Args:
        recipe: The recipe of the run.
        checkpoint_hook: Called on the main process with the directory of each complete checkpoint.
    """

    def __init__(self, recipe: Recipe, checkpoint_hook: CheckpointHook | None) -> None:
        self.recipe = recipe
        self.checkpoint_hook = checkpoint_hook

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: object) -> None:
        """See `TrainerCallback.on_save`."""
        # Every process saves its own random state.
        PartialState().wait_for_everyone()
        if state.is_world_process_zero:
            directory = Path(str(args.output_dir), f"checkpoint-{state.global_step}")
            build_provenance(self.recipe, state).write(directory)
            if self.checkpoint_hook:
                self.checkpoint_hook(directory)
