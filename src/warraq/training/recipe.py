"""Recipes: TOML files that specify a model, its training data and its schedule."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

# A TOML table, whose values are checked by the class that receives them.
Table = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """Rows of one corpus's training split.

    Attributes:
        dataset: The name of a corpus, or the path of a `.jsonl` file with the same columns.
        works: Select only the works whose name starts with this.
        weight: The source's relative share of a batch. In the transliterator's lexicon, a factor on its counts.
        retype: Augment the spelling and punctuation of each window.
        input_dropout: The share of input letters that are replaced with blanks.
        flags: Train on the source's Hebrew flags.
        marked_only: Train only on letters that have a vowel.
    """

    dataset: str
    works: str = ""
    weight: float = 1.0
    retype: bool = False
    input_dropout: float = 0.0
    flags: bool = True
    marked_only: bool = False


@dataclass(frozen=True)
class LexiconRecipe:
    """The sources that each table of the lexicon is counted from.

    Attributes:
        readings: For the readings or vocalised forms of each word, and for bigrams.
        edition: For a second table of readings or forms, in the conventions of one edition.
        flagged: For how often each word is Hebrew in Judeo-Arabic works. Transliterator only.
        hebrew: For how often each word occurs in Hebrew books. Transliterator only.
        documentary: For a third table of readings, from letters and deeds; by default `edition`. Transliterator only.
        min_pair_count: Bigrams with a lower count are pruned.
    """

    readings: list[Source]
    edition: list[Source]
    flagged: list[Source] = field(default_factory=list)
    hebrew: list[Source] = field(default_factory=list)
    documentary: list[Source] = field(default_factory=list)
    min_pair_count: int = 3


@dataclass(frozen=True)
class Stage:
    """One call of `Trainer.train`, which starts from the weights of the previous stage.

    Attributes:
        name: The name of the stage's output directory.
        steps: The number of optimizer steps.
        learning_rate: The peak learning rate.
        sources: The training data. An empty list selects the single-letter pretraining of Terner et al.
        windows: The number of windows in a batch, on each process.
        window_words: The number of words in a window.
        optimizer: One of `optimizers.OPTIMIZER_NAMES`.
        teacher: The name or directory of a tagger whose predictions replace the labels. Diacritizers only.
        model: Overrides of `Recipe.model`, which must not change the shape of any weight.
        processor: Overrides of `Recipe.processor`.
        trainer: Overrides of `Recipe.trainer`.
    """

    name: str
    steps: int
    learning_rate: float
    sources: list[Source] = field(default_factory=list)
    windows: int = 64
    window_words: int = 48
    optimizer: str = "adamw"
    teacher: str | None = None
    model: Table = field(default_factory=dict)
    processor: Table = field(default_factory=dict)
    trainer: Table = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    """The specification of a training run.

    Attributes:
        stages: The stages, in order.
        architecture: A key of `pipelines.ARCHITECTURES`.
        seed: The seed of weights and batches.
        validation: The names of benchmarks to score on their validation splits.
        calibration: The names of benchmarks on whose validation splits the finished model's confidence is fitted.
        model: Fields of the architecture's config.
        processor: Arguments of the processor's `create`.
        lexicon: The lexicon's sources, or None for a model without a lexicon.
        word_embeddings: The text whose co-occurrence counts initialize the word embeddings. It needs a lexicon.
        trainer: Fields of `transformers.TrainingArguments`.
    """

    stages: list[Stage]
    architecture: str = "gru-ctc"
    seed: int = 0
    validation: list[str] = field(default_factory=list)
    calibration: list[str] = field(default_factory=list)
    model: Table = field(default_factory=dict)
    processor: Table = field(default_factory=dict)
    lexicon: LexiconRecipe | None = None
    word_embeddings: list[Source] = field(default_factory=list)
    trainer: Table = field(default_factory=dict)

    def list_sources(self) -> list[Source]:
        """Return the sources of all stages, of the word embeddings and of the lexicon."""
        source_lists = [stage.sources for stage in self.stages] + [self.word_embeddings]
        if self.lexicon:
            source_lists += [value for value in vars(self.lexicon).values() if isinstance(value, list)]
        return [source for sources in source_lists for source in sources]


def check_field_names(names: Iterable[str], settings_class: type) -> None:
    """Raise a `ValueError` if one of `names` is not a field of the dataclass `settings_class`.

    Args:
        names: The keys of a recipe's table.
        settings_class: The dataclass that the table fills.
    """
    if unknown_names := sorted(set(names) - {setting.name for setting in fields(settings_class)}):
        raise ValueError(f"{settings_class.__name__} has no setting {unknown_names[0]!r}")


def _parse_sources(table: Table) -> Table:
    """Convert every list in `table` to a list of sources."""
    return {
        key: [Source(**source) for source in value] if isinstance(value, list) else value
        for key, value in table.items()
    }


def _merge_tables(base: Any, overrides: Any) -> Any:
    """Merge two tables recursively. Any other value in `overrides` replaces the one in `base`."""
    if not (isinstance(base, dict) and isinstance(overrides, dict)):
        return overrides
    return base | {key: _merge_tables(base.get(key), value) for key, value in overrides.items()}


def _resolve_reduced(value: Any, reduced: bool) -> Any:
    """Remove every subtable named `reduced`, after merging it into its parent if `reduced` is true."""
    if isinstance(value, list):
        return [_resolve_reduced(item, reduced) for item in value]
    if not isinstance(value, dict):
        return value
    table = {key: _resolve_reduced(item, reduced) for key, item in value.items()}
    overrides = table.pop("reduced", {})
    return _merge_tables(table, overrides) if reduced else table


def _read_table(path: Path, reduced: bool) -> Table:
    table = _resolve_reduced(tomllib.loads(path.read_text(encoding="utf-8-sig")), reduced)
    if "extends" not in table:
        return table
    base = _read_table(path.parent / table.pop("extends"), reduced)
    base_stages = {stage.get("name"): stage for stage in base.get("stages", [])}
    if "stages" in table:
        table["stages"] = [_merge_tables(base_stages.get(stage.get("name")), stage) for stage in table["stages"]]
    return _merge_tables(base, table)


def read_recipe(path: Path, reduced: bool = False) -> Recipe:
    """Read a recipe, and the recipes that it extends.

    Args:
        path: A TOML file.
        reduced: Apply the values of its `reduced` subtables.

    Returns:
        The recipe.

    Raises:
        ValueError: The file is not a valid recipe.
    """
    try:
        table = _read_table(path, reduced)
        table["stages"] = [Stage(**_parse_sources(stage)) for stage in table.get("stages", [])]
        table["lexicon"] = LexiconRecipe(**_parse_sources(table["lexicon"])) if table.get("lexicon") else None
        table["word_embeddings"] = [Source(**source) for source in table.get("word_embeddings", [])]
        recipe = Recipe(**table)
    except (AttributeError, RecursionError, TypeError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{path} is not a valid recipe: {error}") from error
    stage_names = [stage.name for stage in recipe.stages]
    if not stage_names or len(set(stage_names)) < len(stage_names):
        raise ValueError(f"{path} must have at least one stage, with unique names; got {stage_names}")
    return recipe
