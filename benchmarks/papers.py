"""Score the papers' experiments and the ablations on the test splits, and print one JSON object for each run.

python benchmarks/papers.py runs/terner2020/* runs/alnajjar2020/* > scores.jsonl
"""

import argparse
import json
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import cast

from transformers import AutoConfig, pipeline

import warraq.pipelines  # noqa: F401
from warraq.datasets_scripts import load
from warraq.evaluation import System, score_benchmark
from warraq.evaluation.baselines import run_letter_table_baseline
from warraq.modeling.features_arabic import BOUNDARY, ArabicChunkEncoder
from warraq.modeling.modeling_lstm_attention import LstmAttentionForDiacritization
from warraq.modeling.pipeline_tasks import DiacritizationPipeline
from warraq.modeling.processing_tasks import DiacritizationProcessor
from warraq.modeling.text_arabic import ARABIC_WORD, parse_arabic_word, render_spelling
from warraq.modeling.utils_formats import DIACRITIZATION, LSTM_ATTENTION, TASKS

_GENERATION_BATCH_SIZE = 256
_TERNER_BENCHMARKS = ("kuzari", "amanat", "kuzari-shuffled", "amanat-shuffled", "kuzari-beam", "amanat-beam")
_ALNAJJAR_BENCHMARKS = ("qamus",)
_TRANSLITERATION_ABLATION_BENCHMARKS = ("kuzari", "kuzari-undotted", "amanat")
_DIACRITIZATION_ABLATION_BENCHMARKS = ("fadel", "fadel-no-hamza", "books", "qamus-marked")


def decode_unconstrained(pipe: DiacritizationPipeline, texts: list[str], /, **_: object) -> list[dict[str, str]]:
    """Decode as Alnajjar et al. do, so that letters can change.

    Args:
        pipe: The pipeline of an `lstm-attention` model.
        texts: One line each.

    Returns:
        A result with the key "text" for each line.
    """
    processor = cast(DiacritizationProcessor, pipe.processor)
    model = cast(LstmAttentionForDiacritization, pipe.model)
    task = processor.get_task_processor()
    encoder = ArabicChunkEncoder(processor.alphabet, processor.chunk_words)
    results = [{"text": ""} for _ in texts]
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for start in range(0, len(order), _GENERATION_BATCH_SIZE):
        indices = order[start : start + _GENERATION_BATCH_SIZE]
        chunk_text_indices = [
            index
            for index in indices
            for window in task.split_windows([texts[index]])
            for _ in encoder.build_chunks([window.words], [window.gaps])
        ]
        inputs = processor([texts[index] for index in indices]).to(pipe.device)
        sequences = model.generate(**inputs, constrained=False).tolist()
        for index, token_ids in zip(chunk_text_indices, sequences, strict=True):
            chunk = "".join(processor.alphabet.characters[token_id] for token_id in token_ids)
            results[index]["text"] += chunk.replace(BOUNDARY, " ")
    return results


def run_identity_baseline(texts: list[str], /, **_: object) -> list[dict[str, str]]:
    """Return each of `texts` unchanged, as a system's result."""
    return [{"text": text} for text in texts]


def compute_unambiguous_percentages() -> dict[str, float]:
    """Return the percentages of the Qāmūs's types and tokens whose letters have only one vocalisation in it."""
    form_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for rows in load("qamus").values():
        for spelling in map(parse_arabic_word, ARABIC_WORD.findall("\n".join(rows["text"]))):
            form_counts[spelling.letters][render_spelling(spelling)] += 1
    unambiguous_counts = [counts.total() for counts in form_counts.values() if len(counts) == 1]
    token_count = sum(counts.total() for counts in form_counts.values())
    return {
        "types": 100 * len(unambiguous_counts) / len(form_counts),
        "tokens": 100 * sum(unambiguous_counts) / token_count,
    }


def print_scores(run_name: str, system: System, benchmark_names: tuple[str, ...]) -> None:
    """Print the scores of `system` on the test split of each benchmark, as one JSON object.

    Args:
        run_name: The name under which the scores are printed.
        system: The model or baseline to score.
        benchmark_names: The benchmarks to run.
    """
    scores = {
        name: {metric: round(estimate.value, 2) for metric, estimate in score_benchmark(system, name, "test").items()}
        for name in benchmark_names
    }
    print(json.dumps({"run": run_name} | scores), flush=True)


def score_run(run_directory: Path) -> None:
    """Print the scores of the model in `run_directory`, on the benchmarks of its experiment.

    Args:
        run_directory: The output directory of a training run.
    """
    config = AutoConfig.from_pretrained(run_directory / "model")
    task = TASKS[config.model_type]
    pipe = pipeline(task, model=str(run_directory / "model"))  # type: ignore[call-overload]
    benchmark_names: tuple[str, ...]
    if run_directory.parent.name != "ablation":
        benchmark_names = _ALNAJJAR_BENCHMARKS if task == DIACRITIZATION else _TERNER_BENCHMARKS
    elif task == DIACRITIZATION:
        benchmark_names = _DIACRITIZATION_ABLATION_BENCHMARKS
    else:
        benchmark_names = _TRANSLITERATION_ABLATION_BENCHMARKS
        if config.context_layers:
            benchmark_names += ("hebrew",)
    run_name = f"{run_directory.parent.name}/{run_directory.name}"
    print_scores(run_name, pipe, benchmark_names)
    if config.model_type == LSTM_ATTENTION:
        print_scores(f"{run_name} free", partial(decode_unconstrained, pipe), _ALNAJJAR_BENCHMARKS)


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="*", type=Path, help="output directories of train.py; none scores the baselines")
    run_directories = parser.parse_args().runs
    if not run_directories:
        print_scores("letter table", run_letter_table_baseline, ("kuzari", "amanat"))
        print_scores("no prediction", run_identity_baseline, _ALNAJJAR_BENCHMARKS)
        print(json.dumps({"run": "unambiguous"} | compute_unambiguous_percentages()))
    for run_directory in run_directories:
        score_run(run_directory)


if __name__ == "__main__":
    main()
