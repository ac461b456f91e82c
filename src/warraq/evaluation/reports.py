"""Format scores and errors for `warraq evaluate`."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..documents.output_files import atomic_write
from ..metrics.error_rates import MetricEstimate
from .gold import count_confusions
from .protocols import WordError

Scores = Mapping[str, Mapping[str, MetricEstimate]]  # by text or system, and then by metric

ERROR_FILE_EXTENSIONS = (".tsv", ".csv", ".jsonl", ".txt")
_ERROR_COLUMNS = ("model", "source", "prediction", "reference", "left_context", "right_context")
_CONFUSION_COUNT = 15
_MIN_TEXT_WIDTH = 18
_METRIC_WIDTH = 18
_ESTIMATE_WIDTH = 22
_FORMULA_START = re.compile(r"^(?=[=+\-@])")


def _format_estimate(estimate: MetricEstimate | None) -> str:
    return f"{estimate.value:6.2f}  {estimate.low:.2f}-{estimate.high:.2f}" if estimate else ""


def format_scores(scores: Mapping[str, Scores], heading: str) -> str:
    """Lay out scores as a table with one column for each system.

    Args:
        scores: The estimates by system, text and metric.
        heading: The heading of the first column, which names the texts.

    Returns:
        The table.
    """
    row_keys = {(text, metric): None for texts in scores.values() for text in texts for metric in texts[text]}
    rows = [[heading, "metric", *["     %  95% interval"] * len(scores)]]
    if len(scores) > 1:
        rows.insert(0, ["", "", *scores])
    for text, metric in row_keys:
        rows.append([text, metric, *(_format_estimate(texts.get(text, {}).get(metric)) for texts in scores.values())])
    widths = [_MIN_TEXT_WIDTH, _METRIC_WIDTH, *(max(len(name) + 2, _ESTIMATE_WIDTH) for name in scores)]
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def format_confusions(system_name: str, errors: Sequence[WordError]) -> str:
    """Return the most frequent of a system's `errors`, one to a line, under a heading with `system_name`.

    Args:
        system_name: The name in the heading.
        errors: A result of `list_errors`.

    Returns:
        The heading and the lines, as one string.
    """
    lines = [f"{system_name}: {len(errors):,} wrong words"]
    for (prediction, reference), count in count_confusions(errors).most_common(_CONFUSION_COUNT):
        # The Latin labels keep the two right-to-left words in order on a terminal.
        lines.append(f"{count:6,}  got {prediction}  expected {reference}")
    return "\n".join(lines)


def _convert_estimates(estimates: Mapping[str, MetricEstimate]) -> dict[str, Any]:
    return {metric: estimate._asdict() for metric, estimate in estimates.items()}


def build_benchmark_json(scores: Mapping[str, Scores]) -> dict[str, Any]:
    """Convert `scores` by system, benchmark and metric to JSON. A single system has no outer level.

    Args:
        scores: The estimates of each system.

    Returns:
        A dictionary that `json.dumps` accepts.
    """
    systems = {
        system_name: {name: _convert_estimates(estimates) for name, estimates in benchmarks.items()}
        for system_name, benchmarks in scores.items()
    }
    return next(iter(systems.values())) if len(systems) == 1 else systems


def build_gold_json(scores: Scores, errors: Mapping[str, Sequence[WordError]]) -> dict[str, Any]:
    """Convert each system's `scores`, and the most frequent of its `errors`, to JSON.

    Args:
        scores: The estimates by system and metric.
        errors: The wrong words by system.

    Returns:
        A dictionary that `json.dumps` accepts.
    """
    systems = {}
    for name, estimates in scores.items():
        confusions = [
            {"prediction": prediction, "reference": reference, "count": count}
            for (prediction, reference), count in count_confusions(errors[name]).most_common(_CONFUSION_COUNT)
        ]
        systems[name] = _convert_estimates(estimates) | {"confusions": confusions}
    return systems


def write_errors(path: Path, errors: Mapping[str, Sequence[WordError]], source_paths: Sequence[Path]) -> None:
    """Write every error with its context.

    Args:
        path: The output file. Its extension selects JSON Lines or CSV; any other gives tab-separated values.
        errors: The errors of each system, by its name.
        source_paths: The gold files, whose permissions the output does not exceed.
    """
    rows = [
        [name, *(getattr(error, column) for column in _ERROR_COLUMNS[1:])]
        for name, system_errors in errors.items()
        for error in system_errors
    ]
    extension = path.suffix.lower()
    text = io.StringIO()
    if extension == ".jsonl":
        text.writelines(
            json.dumps(dict(zip(_ERROR_COLUMNS, row, strict=True)), ensure_ascii=False) + "\n" for row in rows
        )
    else:
        writer = csv.writer(text, delimiter="," if extension == ".csv" else "\t", lineterminator="\n")
        writer.writerow(_ERROR_COLUMNS)
        # The apostrophe keeps a spreadsheet from evaluating the user's text.
        writer.writerows([_FORMULA_START.sub("'", cell) for cell in row] for row in rows)
    with atomic_write(path, source_paths) as file:
        # Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
        file.write(text.getvalue().encode("utf-8-sig" if extension == ".csv" else "utf-8"))
