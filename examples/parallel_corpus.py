"""Transliterate the "text" column of a JSON Lines file in parallel, and keep the order of its rows.

python examples/parallel_corpus.py in.jsonl out.jsonl --workers 4
accelerate launch examples/parallel_corpus.py in.jsonl out.jsonl
"""

import argparse

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset
from transformers import pipeline

import warraq
import warraq.pipelines


def transliterate_batch(texts: list[str]) -> dict[str, list[str]]:
    # Each worker loads the model once, on its first batch.
    return {"arabic": warraq.transliterate(texts)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("--workers", type=int, help="use Dataset.map with this many processes")
    arguments = parser.parse_args()

    state = PartialState(cpu=not torch.accelerator.is_available())
    with state.main_process_first():
        corpus = Dataset.from_json(arguments.input)
    if arguments.workers:
        corpus = corpus.map(transliterate_batch, input_columns="text", batched=True, num_proc=arguments.workers)
    else:
        pipe = pipeline("transliteration", device=state.device)
        with state.split_between_processes(list(corpus["text"])) as texts:
            arabic_texts = gather_object([result["text"] for result in pipe(texts)])
        corpus = corpus.add_column("arabic", arabic_texts)
    if state.is_main_process:
        corpus.to_json(arguments.output, force_ascii=False)


if __name__ == "__main__":
    main()
