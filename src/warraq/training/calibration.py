"""Fit a finished model's confidence model on validation splits: python -m warraq.training.calibration MODEL NAME..."""

import argparse
import json
import logging
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..documents.output_files import atomic_output_path
from ..evaluation import get_benchmark
from ..evaluation.diacritization import DiacritizationBenchmark
from ..evaluation.protocols import Result
from ..evaluation.transliteration import TransliterationBenchmark
from ..inference.runner import Runner
from ..modeling.decoding_confidence import CONFIDENCE_KEY, WordCalibrator
from ..modeling.decoding_results import WindowResult, Word, join_window_results
from ..modeling.utils_arrays import Array
from ..modeling.utils_formats import TRANSLITERATION
from .calibration_solver import ConfidenceSamples, fit_confidence_model

logger = logging.getLogger(__name__)

_SPLIT = "validation"
# A longer split is thinned to about this size. More words take longer, and hardly change the fit.
_MAX_WORDS_PER_BENCHMARK = 45_000
_WINDOWS_PER_BATCH = 128

LabelledBenchmark = DiacritizationBenchmark | TransliterationBenchmark


class _Observation(NamedTuple):
    features: Array
    probability: float


class _RecordingSystem:
    """A `System` that runs a model uncalibrated, and records what a confidence model would be given for each word."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._batch_observations: dict[int, _Observation] = {}
        self._observations: dict[int, _Observation] = {}  # by the `id` of a word of the last call
        runner.processor.confidence_model = self

    def create_calibrator(self, features: Array) -> WordCalibrator:
        def record_word(index: int, probability: float) -> tuple[float, float]:
            self._batch_observations[index] = _Observation(features[index], probability)
            return probability, 1.0

        return record_word

    def _attach_observations(self, result: WindowResult, first_index: int) -> None:
        window = result.window
        words = iter(result.words)
        for index in range(window.start, window.stop):
            word = next(words)
            if word["source"] != window.words[index]:
                # An article and its noun were read as one word, and are reported as two.
                next(words)
            elif observation := self._batch_observations.get(first_index + index):
                self._observations[id(word)] = observation

    def __call__(self, texts: list[str], /, **keywords: Any) -> list[Result]:
        task = self._runner.processor
        options = task.create_options(**keywords)
        indexed_windows = [(index, window) for index, text in enumerate(texts) for window in task.split_windows([text])]
        text_results: list[list[WindowResult]] = [[] for _ in texts]
        self._observations = {}
        for start in range(0, len(indexed_windows), _WINDOWS_PER_BATCH):
            self._batch_observations = {}
            first_index = 0
            batch = indexed_windows[start : start + _WINDOWS_PER_BATCH]
            for text_index, result in task.run_batch(self._runner.backend, options, batch):
                self._attach_observations(result, first_index)
                first_index += len(result.window.words)
                text_results[text_index].append(result)
        return [join_window_results(results, options.return_words) for results in text_results]

    def get_observation(self, word: Word) -> _Observation | None:
        """Return the record for a `word` of the last call, or None if its score is never calibrated."""
        return self._observations.get(id(word))


def get_calibration_benchmark(name: str, task: str) -> LabelledBenchmark:
    """Look up a benchmark that a confidence model may be fitted on.

    Args:
        name: A key of `BENCHMARKS`.
        task: The model's task.

    Returns:
        The benchmark.

    Raises:
        ValueError: It is for another task, has no validation split, or is not a corpus with labelled words.
    """
    benchmark = get_benchmark(name)
    if not isinstance(benchmark, LabelledBenchmark) or benchmark.task != task or _SPLIT not in benchmark.splits:
        raise ValueError(f"calibration requires a corpus benchmark for {task} with a {_SPLIT} split; got {name!r}")
    return benchmark


def _load_rows(benchmark: LabelledBenchmark) -> list[Any]:
    rows = benchmark.load_rows(_SPLIT)
    word_count = sum(len(row["words"] if "words" in row else row["text"].split()) for row in rows)
    return rows[:: ceil(word_count / _MAX_WORDS_PER_BENCHMARK)]


def collect_samples(model_directory: Path, benchmark_names: Sequence[str]) -> ConfidenceSamples:
    """Run a model on validation splits, and label its words.

    Args:
        model_directory: The model. A confidence model that it already has is ignored.
        benchmark_names: Keys of `BENCHMARKS`.

    Returns:
        One sample for each labelled word whose score is calibrated.

    Raises:
        ValueError: A benchmark is unsuitable, or gives no sample.
    """
    runner = Runner(model_directory)
    benchmarks = [get_calibration_benchmark(name, runner.task) for name in benchmark_names]
    system = _RecordingSystem(runner)
    # Converted Hebrew words have no reading, but are errors like any other.
    label_options = {"include_hebrew": True} if runner.task == TRANSLITERATION else {}
    samples = []
    for name, benchmark in zip(benchmark_names, benchmarks, strict=True):
        benchmark_samples = [
            (*observation, is_error)
            for block in benchmark.label_words(system, _load_rows(benchmark), **label_options)
            for word, is_error in block
            if (observation := system.get_observation(word))
        ]
        if not benchmark_samples:
            raise ValueError(f"calibration requires a model with a lexicon and labelled words; {name!r} gave no word")
        logger.info("Calibrating on %d words of %s", len(benchmark_samples), name)
        samples += benchmark_samples
    return ConfidenceSamples(*map(np.array, zip(*samples, strict=True)))


def calibrate_model(model_directory: Path, benchmark_names: Sequence[str]) -> None:
    """Fit a model's confidence model, and store it in the model's `processor_config.json`.

    Args:
        model_directory: A finished model that has a lexicon.
        benchmark_names: The benchmarks whose validation splits are used.

    Raises:
        ValueError: A benchmark is unsuitable, or the model has no lexicon.
    """
    confidence_model = fit_confidence_model(collect_samples(model_directory, benchmark_names))
    path = model_directory / "processor_config.json"
    config = json.loads(path.read_bytes()) | {CONFIDENCE_KEY: confidence_model.to_dict()}
    with atomic_output_path(path) as temporary_path:
        temporary_path.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")


def main() -> None:
    """Calibrate the model that the command line names."""
    parser = argparse.ArgumentParser(description="Fit a model's confidence model, and store it with the model.")
    parser.add_argument("model", type=Path, help="the model's directory")
    parser.add_argument("benchmarks", nargs="+", help="the benchmarks whose validation splits are used")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    try:
        calibrate_model(arguments.model, arguments.benchmarks)
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
