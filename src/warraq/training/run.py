"""Run a recipe's stages in order, resuming from what an earlier run left in the output directory."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from accelerate import PartialState
from tqdm.auto import tqdm
from transformers import AutoModel, AutoProcessor, Trainer, set_seed

from ..documents.output_files import atomic_output_path
from ..evaluation import get_benchmark
from ..inference.export import export_model
from ..inference.provenance import PROVENANCE_FILE, Provenance
from ..modeling.configuration_base import WarraqConfig
from ..modeling.lexicon_tables import Lexicon
from ..modeling.modeling_letter_gru import LetterGruModel
from ..modeling.utils_formats import DIACRITIZATION, TASKS, check_task
from ..pipelines import ARCHITECTURES
from .calibration import calibrate_model, get_calibration_benchmark
from .callbacks import CheckpointHook, ProvenanceCallback, TimeLimitCallback, build_provenance
from .corpus import FOLD_COUNT
from .lexicon_arabic import ArabicLexiconBuilder
from .lexicon_builder import LexiconBuilder
from .lexicon_hebrew import HebrewLexiconBuilder
from .optimizers import check_optimizer_name
from .recipe import LexiconRecipe, Recipe, check_field_names
from .run_settings import build_stage_settings, check_run_settings
from .trainer import build_trainer, build_training_arguments
from .word_embeddings import initialize_word_embeddings

logger = logging.getLogger(__name__)

_LEXICON_BUILDERS: dict[str, Callable[[LexiconRecipe, int], LexiconBuilder]] = {
    "gru-ctc": HebrewLexiconBuilder,
    "tagger": ArabicLexiconBuilder,
}


def _check_lexicon_settings(recipe: Recipe, config: WarraqConfig) -> None:
    context_layers = getattr(config, "context_layers", 0)
    if recipe.architecture == "tagger" and not context_layers:
        raise ValueError(f"architecture='tagger' requires context_layers >= 1; got {context_layers}")
    if recipe.word_embeddings and not recipe.lexicon:
        raise ValueError("word_embeddings requires a [lexicon] table in the recipe")
    if context_layers and not recipe.lexicon:
        raise ValueError(f"context_layers={context_layers} requires a [lexicon] table in the recipe")
    if recipe.calibration and not recipe.lexicon:
        raise ValueError(f"calibration={recipe.calibration} requires a [lexicon] table in the recipe")
    if recipe.lexicon and not context_layers:
        raise ValueError(
            f"architecture={recipe.architecture!r} with context_layers=0 uses no lexicon; set lexicon = false"
        )


def build_configs(recipe: Recipe) -> list[WarraqConfig]:
    """Validate a recipe's model settings, and build the config of each stage.

    Args:
        recipe: The recipe.

    Returns:
        One config for each stage.

    Raises:
        ValueError: A setting is unknown, or conflicts with another.
    """
    if recipe.architecture not in ARCHITECTURES:
        raise ValueError(f"architecture={recipe.architecture!r} is unknown; choose from {', '.join(ARCHITECTURES)}")
    config_class = ARCHITECTURES[recipe.architecture].config
    for benchmark_name in recipe.validation:
        check_task(config_class.model_type, get_benchmark(benchmark_name).task)
    for benchmark_name in recipe.calibration:
        get_calibration_benchmark(benchmark_name, TASKS[config_class.model_type])
    configs = []
    for stage in recipe.stages:
        check_optimizer_name(stage.optimizer)
        if stage.teacher and TASKS[config_class.model_type] != DIACRITIZATION:
            raise ValueError(f"teacher={stage.teacher!r} requires a diacritizer; got {recipe.architecture!r}")
        settings = recipe.model | stage.model
        # A config would accept a misspelt keyword silently.
        check_field_names(settings, config_class)
        configs.append(config_class(**settings))
    _check_lexicon_settings(recipe, configs[0])
    return configs


def _load_or_build_lexicons(recipe: Recipe, config: WarraqConfig, directory: Path) -> list[Lexicon]:
    """Return the lexicon without each fold and then the lexicon of all text, or nothing if the recipe has none."""
    if not recipe.lexicon:
        return []
    check_run_settings(directory, {"lexicon": asdict(recipe.lexicon), "word_vocab_size": config.word_vocab_size})
    paths = [directory / f"without-fold-{fold}.npz" for fold in range(FOLD_COUNT)] + [directory / "whole.npz"]
    if not paths[-1].exists():
        logger.info("Building the lexicons in %s", directory)
        builder = _LEXICON_BUILDERS[recipe.architecture](recipe.lexicon, config.word_vocab_size)
        for path, lexicon in zip(tqdm(paths, desc="Lexicons", disable=None), builder.build_all_lexicons(), strict=True):
            with atomic_output_path(path) as temporary_path:
                lexicon.save(temporary_path)
    lexicon_class = ARCHITECTURES[recipe.architecture].processor.lexicon_class
    return [lexicon_class.load(path) for path in paths]


def _find_last_checkpoint(stage_directory: Path) -> str | None:
    """Unlike `get_last_checkpoint`, this skips a checkpoint that was interrupted before its last file."""
    checkpoints = [path.parent for path in stage_directory.glob(f"checkpoint-*/{PROVENANCE_FILE}")]
    if not checkpoints:
        return None
    return str(max(checkpoints, key=lambda path: int(path.name.removeprefix("checkpoint-"))))


def _save_stage_model(trainer: Trainer, recipe: Recipe, directory: Path) -> None:
    # Every process calls `save_model`, so they need a temporary path that all of them know.
    partial_directory = directory.with_name("partial")
    trainer.save_model(str(partial_directory))
    if trainer.is_world_process_zero():
        build_provenance(recipe, trainer.state).write(partial_directory)
        partial_directory.replace(directory)
    PartialState().wait_for_everyone()


def train(
    recipe: Recipe,
    output_directory: Path,
    minutes: float = float("inf"),
    checkpoint_hook: CheckpointHook | None = None,
) -> Path | None:
    """Train a model, or resume the run in `output_directory`.

    Args:
        recipe: The recipe.
        output_directory: Where the lexicons, the checkpoints and the model are written.
        minutes: Save a checkpoint and stop after this time.
        checkpoint_hook: Called on the main process with the directory of each checkpoint.

    Returns:
        The directory of the finished model, or None if the time limit was reached first.

    Raises:
        ValueError: The recipe is invalid, or `output_directory` holds a run with other settings.
    """
    time_limit = TimeLimitCallback(minutes)
    configs = build_configs(recipe)
    stage_arguments = [build_training_arguments(recipe, stage, output_directory) for stage in recipe.stages]
    architecture = ARCHITECTURES[recipe.architecture]
    processors = [architecture.processor.create(**recipe.processor | stage.processor) for stage in recipe.stages]
    state = PartialState()
    with state.main_process_first():
        for stage_index, stage in enumerate(recipe.stages):
            check_run_settings(output_directory / stage.name, build_stage_settings(recipe, stage_index))
        lexicons = _load_or_build_lexicons(recipe, configs[0], output_directory / "lexicon")

    finished_directories = [output_directory / stage.name / "finished" for stage in recipe.stages]
    for stage_index, stage in enumerate(recipe.stages):
        if finished_directories[stage_index].exists():
            continue
        set_seed(recipe.seed)
        config = configs[stage_index]
        processor = processors[stage_index]
        processor.use_lexicon(lexicons[FOLD_COUNT] if lexicons else None)
        checkpoint = _find_last_checkpoint(output_directory / stage.name)
        if stage_index == 0:
            model = architecture.model(config)
            if recipe.word_embeddings and not checkpoint:
                assert isinstance(model, LetterGruModel)
                initialize_word_embeddings(model.word_embedding, recipe.word_embeddings, processor.lexicon)
        else:
            model = architecture.model.from_pretrained(finished_directories[stage_index - 1], config=config)
        trainer = build_trainer(recipe, stage, stage_arguments[stage_index], model, processor, lexicons[:FOLD_COUNT])
        trainer.add_callback(time_limit)
        trainer.add_callback(ProvenanceCallback(recipe, checkpoint_hook))
        if state.is_main_process:
            logger.info("Training stage %r%s", stage.name, f" from {checkpoint}" if checkpoint else "")
        trainer.train(checkpoint)
        if trainer.state.global_step < stage.steps:
            return None
        _save_stage_model(trainer, recipe, finished_directories[stage_index])

    model_directory = output_directory / "model"
    if state.is_main_process:
        source = finished_directories[-1]
        export_model(AutoModel.from_pretrained(source), AutoProcessor.from_pretrained(source), model_directory)
        Provenance.read(source).write(model_directory)
        if recipe.calibration:
            calibrate_model(model_directory, recipe.calibration)
    state.wait_for_everyone()
    return model_directory
