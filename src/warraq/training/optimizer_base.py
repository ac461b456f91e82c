"""The base class of the optimizers that precondition each weight matrix as a whole."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn, optim


class MatrixOptimizer(optim.Optimizer, ABC):
    """Applies decoupled weight decay, and the update that a subclass computes from a matrix's gradient.

    Args:
        matrices: The two-dimensional parameters to optimize.
        lr: The learning rate, on the scale of AdamW's.
        weight_decay: The decoupled weight decay.
    """

    def __init__(self, matrices: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @abstractmethod
    def compute_update(self, state: dict[str, Any], gradient: Tensor, lr: float) -> tuple[Tensor, float] | None:
        """Advance the state of one matrix.

        Args:
            state: The matrix's optimizer state, which is empty at the first step and is changed in place.
            gradient: The matrix's gradient.
            lr: The current learning rate.

        Returns:
            The update to subtract and its step size, or None to leave the matrix unchanged.
        """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update every matrix that has a gradient.

        Args:
            closure: Unused; part of the interface of `torch.optim.Optimizer`.
        """
        [group] = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            if result := self.compute_update(self.state[matrix], matrix.grad, group["lr"]):
                update, step_size = result
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=step_size)
