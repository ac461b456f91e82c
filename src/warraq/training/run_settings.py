"""Record the settings that produced a directory of a run, and refuse to resume it under different ones."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from .recipe import Recipe, Table

SETTINGS_FILE = "settings.json"
_FORMAT_VERSION = 1
# Fields of `TrainingArguments` that do not affect the weights, and so may change when a run resumes.
_IGNORED_TRAINER_PREFIXES = (
    "dataloader_num_workers",
    "dataloader_pin_memory",
    "disable_tqdm",
    "eval_",
    "log_",
    "logging_",
    "report_to",
    "run_name",
    "save_",
)


def build_stage_settings(recipe: Recipe, stage_index: int) -> Table:
    """Collect the settings on which the weights after a stage depend.

    Args:
        recipe: The recipe of the run.
        stage_index: The index of the stage. Later stages are left out, so that stages can be added to a finished run.

    Returns:
        A JSON-serializable table.
    """
    stages = {}
    for stage in recipe.stages[: stage_index + 1]:
        trainer = {
            name: value
            for name, value in (recipe.trainer | stage.trainer).items()
            if not name.startswith(_IGNORED_TRAINER_PREFIXES)
        }
        stages[stage.name] = asdict(replace(stage, trainer=trainer))
    return {
        "architecture": recipe.architecture,
        "seed": recipe.seed,
        "model": recipe.model,
        "processor": recipe.processor,
        "lexicon": asdict(recipe.lexicon) if recipe.lexicon else None,
        "word_embeddings": list(map(asdict, recipe.word_embeddings)),
        "stage_order": list(stages),
        "stages": stages,
    }


def _describe_differences(recorded: object, current: object, key_path: str = "") -> Iterator[str]:
    if isinstance(recorded, dict) and isinstance(current, dict):
        for key in recorded | current:
            yield from _describe_differences(recorded.get(key), current.get(key), f"{key_path}.{key}")
    # A setting that the recording release lacked is an empty table or list by default.
    elif recorded != current and not (recorded is None and current in ({}, [])):
        yield f"{key_path.removeprefix('.')} was {recorded!r}, and is now {current!r}"


def check_run_settings(directory: Path, settings: Table) -> None:
    """Record `settings` in a new directory, or compare them with those of an existing one.

    Args:
        directory: The directory of a stage, or of the lexicon.
        settings: A JSON-serializable table of everything that its content depends on.

    Raises:
        ValueError: The directory has content that was produced with other or unknown settings.
    """
    path = directory / SETTINGS_FILE
    content = json.dumps({"format_version": _FORMAT_VERSION, **settings}, indent=2)
    directory.mkdir(parents=True, exist_ok=True)
    if all(entry == path for entry in directory.iterdir()):
        # Nothing has been produced yet, so a corrected recipe can reuse the directory.
        path.write_text(content, encoding="utf-8")
        return
    advice = "remove it, or choose another output directory"
    if not path.exists():
        raise ValueError(f"{directory} is not empty and has no {SETTINGS_FILE}; {advice}")
    recorded_settings = json.loads(path.read_text(encoding="utf-8"))
    if difference := next(_describe_differences(recorded_settings, json.loads(content)), None):
        raise ValueError(f"{directory} was produced by another recipe ({difference}); {advice}")
