"""The script that test_distributed.py launches on two processes. It trains recipes, and records what each one saw."""

import argparse
import json
import os
import runpy
import signal
import sys
from pathlib import Path

import torch
from transformers import Trainer

from warraq.training.batches import BatchDataset
from warraq.training.recipe import read_recipe
from warraq.training.run import train

parser = argparse.ArgumentParser()
parser.add_argument("recipes", nargs="+", type=Path)
parser.add_argument("--kill-at", type=int, help="send SIGKILL at this step of the last recipe")
parser.add_argument("--then", nargs="+", help="a script and its arguments, to run in the same processes afterwards")
arguments = parser.parse_args()

original_training_step = Trainer.training_step
original_get_batch = BatchDataset.__getitem__
models = {}
batch_indices = {}


def get_indexed_batch(dataset, index):
    """The corpora are so small that two indices can give equal batches, so a batch is identified by its index."""
    return original_get_batch(dataset, index) | {"batch_index": torch.tensor([index])}


def record_training_step(trainer, model, inputs, *args):
    run_name = Path(trainer.args.output_dir).parent.name
    if run_name == arguments.recipes[-1].stem and trainer.state.global_step == arguments.kill_at:
        os.kill(os.getpid(), signal.SIGKILL)
    models[run_name] = model
    batch_indices.setdefault(run_name, []).append(inputs.pop("batch_index").item())
    return original_training_step(trainer, model, inputs, *args)


BatchDataset.__getitem__ = get_indexed_batch
Trainer.training_step = record_training_step
for recipe_path in arguments.recipes:
    train(read_recipe(recipe_path), recipe_path.with_suffix(""))
    weights = torch.cat([parameter.flatten() for parameter in models[recipe_path.stem].parameters()])
    record = {
        "world_size": torch.distributed.get_world_size(),
        "batches": batch_indices[recipe_path.stem],
        "weights": hash(tuple(weights.tolist())),
    }
    recipe_path.with_suffix(f".{torch.distributed.get_rank()}.json").write_text(json.dumps(record))

if arguments.then:
    sys.argv = arguments.then
    runpy.run_path(arguments.then[0], run_name="__main__")
