"""`warraq publish`. The modules of `hub` are imported on use, so that other commands start without torch."""

import argparse
import sys
from pathlib import Path

from ..inference.checkpoint import resolve_checkpoint
from ..inference.runner import Runner
from ..modeling.utils_formats import TRANSLITERATION


def _publish_model(model: str, repo_id: str, public: bool, output_directory: Path | None) -> str:
    model_directory = resolve_checkpoint(model, TRANSLITERATION)
    Runner(model_directory)  # fails for a directory without a model, before an empty repository is created

    from ..hub.models import publish_model, write_model_repository
    from ..hub.repository import Repository

    if output_directory:
        write_model_repository(model_directory, repo_id, output_directory)
        return str(output_directory)
    repository = Repository(repo_id, "model", public)
    publish_model(model_directory, repository)
    return str(repository)


def _publish_corpora(
    names: list[str], repo_id: str, public: bool, output_directory: Path | None, allow_unlicensed: bool
) -> str:
    from ..hub.corpora import check_licences, publish_corpora, select_configs, write_corpora_repository
    from ..hub.repository import Repository

    configs = select_configs(names)
    if public and not allow_unlicensed:
        check_licences(configs)
    if output_directory:
        write_corpora_repository(configs, repo_id, output_directory)
        return str(output_directory)
    repository = Repository(repo_id, "dataset", public)
    publish_corpora(configs, repository)
    return str(repository)


def run_publish(arguments: argparse.Namespace) -> int:
    """Run `warraq publish` with its parsed `arguments`, and return the exit status.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status of the process.
    """
    output_directory = arguments.dry_run
    if output_directory and output_directory.exists() and any(output_directory.iterdir()):
        raise ValueError(f"--dry-run {output_directory} is not empty; choose a new directory")
    if arguments.kind == "model":
        location = _publish_model(arguments.model, arguments.repository, arguments.public, output_directory)
    else:
        location = _publish_corpora(
            arguments.corpora, arguments.repository, arguments.public, output_directory, arguments.allow_unlicensed
        )
    print(f"The repository is at {location}", file=sys.stderr)
    return 0


def _add_repository_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", metavar="USER/REPO")
    parser.add_argument("--public", action="store_true", help="let anyone read a new repository")
    parser.add_argument("--dry-run", type=Path, metavar="DIRECTORY", help="write the repository here instead")


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the `publish` command to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("publish", help="upload a model or corpora to the Hugging Face Hub")
    parser.set_defaults(run=run_publish)
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="KIND")

    model_parser = kinds.add_parser("model", help="publish a model")
    model_parser.add_argument("model", help="a directory, or the name of a model in the package")
    _add_repository_arguments(model_parser)

    datasets_parser = kinds.add_parser("datasets", help="publish corpora")
    _add_repository_arguments(datasets_parser)
    datasets_parser.add_argument(
        "corpora", nargs="*", metavar="CORPUS", help="such as kuzari or qamus-5 (default: all)"
    )
    datasets_parser.add_argument(
        "--allow-unlicensed", action="store_true", help="also make text public that states no licence"
    )
