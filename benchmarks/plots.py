"""Plot the scores that papers.py prints, next to those of the papers. Requires matplotlib.

python benchmarks/plots.py scores.jsonl docs
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# The JSON object of each run, by the run's name.
Scores = dict[str, dict[str, Any]]

_PAPER_COLOR = "#8a8a8a"
_COLORS = ("#0072b2", "#d55e00", "#009e73")
_BAR_GROUP_WIDTH = 0.85
# The LER on the Kuzari and on the Amanat.
_TERNER_LER = {
    "no-pretraining": (np.nan, np.nan),
    "pretraining": (2.0, 3.24),
    "synthetic": (2.48, 3.37),
    "dropout": (2.26, 3.14),
}
_BEAM_METRICS = {"first": "first", "reranked": "first_reranked", "top five": "in_top_five"}
_ALNAJJAR_WER = {"1": 42.63, "3": 35.11, "5": 34.09, "10": 49.20, "sentences": 58.72}
_ALNAJJAR_UNAMBIGUOUS_PERCENT = {"types": 82.6, "tokens": 35.5}
_ALNAJJAR_RUNS = {"LSTM, constrained": "lstm-{}", "LSTM, free": "lstm-{} free", "tagger": "tagger-{}"}


def _plot_grouped_bars(axes: Axes, title: str, groups: list[str], series: dict[str, list[float]]) -> None:
    bar_width = _BAR_GROUP_WIDTH / len(series)
    colors = iter(_COLORS)
    for index, (label, values) in enumerate(series.items()):
        positions = np.arange(len(groups)) + bar_width * (index - (len(series) - 1) / 2)
        color = _PAPER_COLOR if label == "paper" else next(colors)
        axes.bar_label(axes.bar(positions, values, bar_width, label=label, color=color), fmt="%.1f", fontsize=8)
    axes.set(title=title, xticks=range(len(groups)), xticklabels=groups)
    axes.margins(y=0.25)
    axes.legend(ncols=len(series), frameon=False, loc="upper center")


def plot_terner_experiments(scores: Scores) -> Figure:
    """Return a figure of the letter errors and beam misses of the recipes in terner2020/.

    Args:
        scores: The scores by run, benchmark and metric.

    Returns:
        The figure, not yet saved.
    """
    figure, panels = pyplot.subplots(2, 2, figsize=(10, 6.5), layout="constrained")
    run_names = list(_TERNER_LER)
    runs = [scores[f"terner2020/{name}"] for name in run_names]
    for column, corpus in enumerate(("kuzari", "amanat")):
        error_rates = {
            "paper": [rates[column] for rates in _TERNER_LER.values()],
            "ours": [run[corpus]["chunk_ler"] for run in runs],
            "ours, shuffled": [run[f"{corpus}-shuffled"]["chunk_ler"] for run in runs],
        }
        caveat = " (ours without marks)" if corpus == "amanat" else ""
        _plot_grouped_bars(panels[0, column], f"{corpus.title()}: LER, %{caveat}", run_names, error_rates)
        miss_rates = {
            label: [100 - run[f"{corpus}-beam"][metric] for run in runs] for label, metric in _BEAM_METRICS.items()
        }
        _plot_grouped_bars(panels[1, column], f"{corpus.title()}: words that the beam misses, %", run_names, miss_rates)
    return figure


def plot_alnajjar_experiments(scores: Scores) -> Figure:
    """Return a figure of word errors by chunk size, and of the share of unambiguous words.

    Args:
        scores: The scores by run, benchmark and metric.

    Returns:
        The figure, not yet saved.
    """
    figure, (error_axes, share_axes) = pyplot.subplots(1, 2, figsize=(10, 4), width_ratios=(2, 1), layout="constrained")
    chunk_sizes = list(_ALNAJJAR_WER)
    error_axes.plot(chunk_sizes, list(_ALNAJJAR_WER.values()), "D--", label="paper", color=_PAPER_COLOR)
    for (label, name), color, marker in zip(_ALNAJJAR_RUNS.items(), _COLORS, "os^", strict=True):
        error_rates = [scores[f"alnajjar2020/{name.format(size)}"]["qamus"]["sentence_wer"] for size in chunk_sizes]
        error_axes.plot(chunk_sizes, error_rates, marker=marker, label=label, color=color)
    error_axes.set(title="Qāmūs: WER, %", xlabel="Words in a chunk")
    error_axes.legend(frameon=False)
    units = list(_ALNAJJAR_UNAMBIGUOUS_PERCENT)
    shares = {
        "paper": list(_ALNAJJAR_UNAMBIGUOUS_PERCENT.values()),
        "ours": [scores["unambiguous"][unit] for unit in units],
    }
    _plot_grouped_bars(share_axes, "Words with one vocalisation, %", units, shares)
    return figure


def main() -> None:
    """Draw the figures of both papers' experiments."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scores", type=Path, help="the output of papers.py")
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()
    scores = {row["run"]: row for row in map(json.loads, arguments.scores.read_bytes().splitlines())}
    pyplot.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    plot_terner_experiments(scores).savefig(arguments.output_directory / "terner2020.png")
    plot_alnajjar_experiments(scores).savefig(arguments.output_directory / "alnajjar2020.png")


if __name__ == "__main__":
    main()
