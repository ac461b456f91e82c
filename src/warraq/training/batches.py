"""The base class of training datasets, whose items are whole batches."""

from abc import ABC, abstractmethod
from random import Random

import torch
from torch.utils.data import Dataset

from ..modeling.utils_arrays import ModelInputs
from .recipe import Stage


class BatchDataset(Dataset[dict[str, torch.Tensor]], ABC):
    """A dataset that samples examples and collates them, one batch for each index.

    Items are batches because all examples of a batch must be encoded with the lexicon of the same fold. A batch
    depends only on the seed, the stage's name and its index, so a run resumes and shards exactly.

    Args:
        stage: The stage to sample for.
        seed: The recipe's seed.
        batch_count: The length of the dataset.
    """

    def __init__(self, stage: Stage, seed: int, batch_count: int) -> None:
        self.stage = stage
        self.seed = seed
        self.batch_count = batch_count

    def __len__(self) -> int:
        return self.batch_count

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        inputs = self.build_batch(index, Random(f"{self.seed} {self.stage.name} {index}"))
        return {name: torch.from_numpy(array) for name, array in inputs.items()}

    @abstractmethod
    def build_batch(self, index: int, random: Random) -> ModelInputs:
        """Sample and collate one batch.

        Args:
            index: The batch's index in the stage.
            random: The only source of randomness to use, seeded for this batch.

        Returns:
            The keyword arguments of the model's `forward`, with labels.
        """
