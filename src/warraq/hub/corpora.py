"""A repository of corpora: a directory of Parquet files for each config, and a card."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ..datasets_scripts import BUILDERS, load
from ..datasets_scripts.sources.credits import get_credits
from .cards import CorpusConfig, build_dataset_card
from .repository import Repository, validate_repository_name

_ROW_GROUP_BYTES = 1 << 24


def _list_configs() -> dict[str, CorpusConfig]:
    """Return all configs by their names on the Hub: "kuzari" for a default, and "kuzari-paper" for another."""
    configs = {}
    for corpus, builder in BUILDERS.items():
        default_name = builder.DEFAULT_CONFIG_NAME or builder.BUILDER_CONFIGS[0].name
        for config in builder.BUILDER_CONFIGS:
            name = corpus if config.name == default_name else f"{corpus}-{config.name}"
            configs[name] = CorpusConfig(name, f"{corpus}/{config.name}", config.description, [])
    return configs


def select_configs(names: list[str]) -> list[CorpusConfig]:
    """Look up corpora.

    Args:
        names: Names such as "kuzari", "qamus-5" or "qamus/5". An empty list selects all.

    Returns:
        Their configs.

    Raises:
        ValueError: A name is unknown.
    """
    configs = _list_configs()
    if unknown := [name for name in names if name.replace("/", "-") not in configs]:
        raise ValueError(f"unknown corpus {unknown[0]!r}; choose from {', '.join(configs)}")
    return [configs[name.replace("/", "-")] for name in names or configs]


def check_licences(configs: list[CorpusConfig]) -> None:
    """Raise `ValueError` if any of `configs` has text whose makers state no licence.

    Args:
        configs: The corpus configs to publish.
    """
    unlicensed = [
        config.name for config in configs if not all(credit.licence for credit in get_credits([config.source]))
    ]
    if unlicensed:
        raise ValueError(
            f"no licence is stated for text in {', '.join(unlicensed)}; "
            "if you may make it public, pass --allow-unlicensed"
        )


def write_corpora_repository(
    configs: list[CorpusConfig], repo_id: str, directory: Path, existing_files: Iterable[str] = ()
) -> None:
    """Write the files of a dataset repository.

    Args:
        configs: The corpora to write.
        repo_id: The repository's name, for the card.
        directory: The output directory.
        existing_files: The paths that the repository already has. Those of other configs stay in the card.
    """
    validate_repository_name(repo_id)
    written_names = {config.name for config in configs}
    paths = {path for path in map(PurePosixPath, existing_files) if path.parent.name not in written_names}
    for config in configs:
        for split, rows in load(config.source).items():
            path = PurePosixPath(config.name, f"{split}.parquet")
            rows_per_group = len(rows) * _ROW_GROUP_BYTES // max(rows.data.nbytes, _ROW_GROUP_BYTES)
            rows.to_parquet(directory / path, batch_size=max(rows_per_group, 1))
            paths.add(path)
    card_configs = [
        config._replace(splits=splits)
        for config in _list_configs().values()
        if (splits := sorted(path.stem for path in paths if path.match(f"{config.name}/*.parquet")))
    ]
    build_dataset_card(repo_id, card_configs).save(directory / "README.md")


def publish_corpora(configs: list[CorpusConfig], repository: Repository) -> None:
    """Upload `configs` to `repository` in one commit, which replaces their earlier files and keeps other configs.

    Args:
        configs: The corpus configs to publish.
        repository: The dataset repository.
    """
    with TemporaryDirectory() as directory:
        write_corpora_repository(configs, repository.name, Path(directory), repository.files)
        repository.upload(Path(directory), "Publish corpora", [f"{config.name}/*.parquet" for config in configs])
