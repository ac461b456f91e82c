"""`warraq evaluate`: score models on the benchmarks or on a user's gold text.

The evaluation package imports `datasets`, which would slow the start of every command, so functions import it.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..documents.output_files import check_output_extension, check_output_paths
from ..inference.checkpoint import resolve_checkpoint
from ..inference.runner import Runner, load_runner
from ..modeling.utils_formats import TRANSLITERATION
from .gold_options import GoldFiles, add_gold_options
from .options import MODEL_HELP, add_encoding_option

if TYPE_CHECKING:
    from ..evaluation import System
    from ..evaluation.reports import Scores

_DEFAULT_MODEL = "default"
_BASELINES = ("table", "lookup")


def _load_baseline(name: str) -> "System":
    from ..evaluation.baselines import LookupBaseline, run_letter_table_baseline

    return LookupBaseline() if name == "lookup" else run_letter_table_baseline


def _load_systems(models: Sequence[str], baseline: str | None, task: str | None) -> dict[str, tuple["System", str]]:
    """Return each system with its task, by its name in the report. A model must perform `task`, if it is given."""
    systems: dict[str, tuple[System, str]] = {}
    for model in models:
        runner = Runner(resolve_checkpoint(model, task or TRANSLITERATION), task)
        systems[model] = (runner, runner.task)
    if baseline:
        if task not in (None, TRANSLITERATION):
            raise ValueError(f"--baseline {baseline} transliterates, and the gold text is for {task}")
        systems[baseline] = (_load_baseline(baseline), TRANSLITERATION)
    return systems


def _score_benchmarks(
    names: Sequence[str], split: str, models: Sequence[str], baseline: str | None
) -> dict[str, "Scores"]:
    from ..evaluation import BENCHMARKS, get_benchmark, score_benchmark
    from ..evaluation.geniza import LABELS_VARIABLE, get_labels_path

    requested_names = names
    if not names:
        names = [name for name, benchmark in BENCHMARKS.items() if split in benchmark.splits]
        if not get_labels_path().is_file():
            print(f"warraq: skipping geniza, since {LABELS_VARIABLE} does not name its labels", file=sys.stderr)
            names.remove("geniza")
    tasks = {name: get_benchmark(name).task for name in names}
    systems = _load_systems(models, baseline, None)
    if not systems:
        return {_DEFAULT_MODEL: {name: score_benchmark(load_runner(None, tasks[name]), name, split) for name in names}}

    applicable = {}
    for label, (_, task) in systems.items():
        applicable[label] = [
            name
            for name in names
            if tasks[name] == task and not (label == baseline and get_benchmark(name).requires_alternatives)
        ]
        if rejected := [name for name in requested_names if name not in applicable[label]]:
            raise ValueError(f"{label} cannot be scored on benchmark {rejected[0]!r}")
    return {
        label: {name: score_benchmark(system, name, split) for name in applicable[label]}
        for label, (system, _) in systems.items()
    }


def _evaluate_gold(arguments: argparse.Namespace, gold_files: GoldFiles) -> None:
    from ..evaluation import score_rows
    from ..evaluation.gold import prepare_gold
    from ..evaluation.reports import (
        ERROR_FILE_EXTENSIONS,
        build_gold_json,
        format_confusions,
        format_scores,
        write_errors,
    )

    if arguments.errors:
        check_output_paths([path for path in gold_files.get_paths() if path.exists()], [arguments.errors])
        check_output_extension(arguments.errors, ERROR_FILE_EXTENSIONS)
    gold_text = prepare_gold(gold_files.load_records(arguments.split))
    print(gold_text.description, file=sys.stderr)
    systems = {
        name: system
        for name, (system, _) in _load_systems(arguments.models, arguments.baseline, gold_text.task).items()
    }
    systems = systems or {_DEFAULT_MODEL: load_runner(None, gold_text.task)}
    scores = {name: score_rows(system, gold_text.rows, gold_text) for name, system in systems.items()}
    errors = {name: gold_text.list_errors(system, gold_text.rows) for name, system in systems.items()}
    if arguments.errors:
        write_errors(arguments.errors, errors, [path for path in gold_files.get_paths() if path.is_file()])
    if arguments.json:
        print(json.dumps(build_gold_json(scores, errors), ensure_ascii=False, indent=2))
        return
    print(format_scores({name: {"gold": estimates} for name, estimates in scores.items()}, "text"))
    for name, system_errors in errors.items():
        print("\n" + format_confusions(name, system_errors))


def run_evaluate(arguments: argparse.Namespace) -> int:
    """Run the command with its parsed `arguments`, and return the exit status.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status of the process.
    """
    from ..evaluation.reports import build_benchmark_json, format_scores

    gold_files = GoldFiles.from_arguments(arguments)
    if gold_files.get_paths():
        if arguments.benchmarks:
            raise ValueError(
                f"benchmark {arguments.benchmarks[0]!r} cannot be combined with a gold text; "
                "to compare models, repeat --model"
            )
        _evaluate_gold(arguments, gold_files)
        return 0
    if arguments.errors:
        raise ValueError("--errors requires --target or --dataset")
    scores = _score_benchmarks(arguments.benchmarks, arguments.split, arguments.models, arguments.baseline)
    if arguments.json:
        print(json.dumps(build_benchmark_json(scores), indent=2))
    else:
        print(format_scores(scores, f"{arguments.split} set"))
    return 0


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the command to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("evaluate", help="score models on the benchmarks, or on your own gold text")
    parser.set_defaults(run=run_evaluate)
    parser.add_argument(
        "benchmarks",
        nargs="*",
        metavar="BENCHMARK",
        help="such as geniza, kuzari, amanat, hebrew, fadel, books or qamus (default: all that apply)",
    )
    add_gold_options(parser)
    add_encoding_option(parser)
    parser.add_argument(
        "--model", dest="models", action="append", default=[], metavar="MODEL", help=f"{MODEL_HELP}; may be repeated"
    )
    parser.add_argument("--baseline", choices=_BASELINES, help="score a baseline for transliteration")
    parser.add_argument("--split", default="test", help="the benchmark's or the dataset's split (default: test)")
    parser.add_argument("--errors", type=Path, metavar="FILE", help="list every error on the gold text, with context")
    parser.add_argument("--json", action="store_true", help="write JSON instead of a table")
