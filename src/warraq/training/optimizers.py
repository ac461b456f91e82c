"""The optimizers that a stage can name."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn, optim

from .optimizer_base import MatrixOptimizer
from .optimizer_soap import Soap

OPTIMIZER_NAMES = ("adamw", "muon", "rmsprop", "sgd", "soap")
_ADAM_BETAS = (0.9, 0.98)
_MUON_MOMENTUM = 0.95
# The root mean square of a typical AdamW update. Scaling to it lets both optimizers share a learning rate.
_ADAM_UPDATE_RMS = 0.2
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_MIN_NORM = 1e-7


def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` computes in bfloat16 natively. Emulation is many times slower, and fails in an LSTM.

    Args:
        device: The training device.

    Returns:
        True for any accelerator, and for a CPU with AVX-512 BF16.
    """
    return device.type != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _orthogonalize(matrix: Tensor) -> Tensor:
    """Approximate the nearest semi-orthogonal matrix by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / matrix.norm().clamp(min=_MIN_NORM)
    if has_bfloat16(matrix.device):
        matrix = matrix.bfloat16()
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix


class Muon(MatrixOptimizer):
    """Muon (Jordan et al. 2024). `torch.optim.Muon` is not used because it computes in bfloat16 on every device."""

    def compute_update(self, state: dict[str, Any], gradient: Tensor, lr: float) -> tuple[Tensor, float]:
        """See `MatrixOptimizer.compute_update`."""
        average = state.setdefault("average", torch.zeros_like(gradient))
        average.lerp_(gradient, 1 - _MUON_MOMENTUM)
        update = _orthogonalize(gradient.lerp(average, _MUON_MOMENTUM))
        return update, lr * _ADAM_UPDATE_RMS * max(gradient.shape) ** 0.5


class CombinedOptimizer(optim.Optimizer):
    """Presents several optimizers as one, since Trainer schedules and saves only one.

    Args:
        *optimizers: Optimizers of disjoint parameters.
    """

    def __init__(self, *optimizers: optim.Optimizer) -> None:
        groups = [group for optimizer in optimizers for group in optimizer.param_groups]
        super().__init__(groups, {"lr": optimizers[0].defaults["lr"]})
        self.optimizers = optimizers

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Take a step with each optimizer.

        Args:
            closure: Unused; part of the interface of `torch.optim.Optimizer`.
        """
        # Loading a checkpoint replaces `param_groups` and `state`, so they are reassigned at every step.
        groups = iter(self.param_groups)
        for optimizer in self.optimizers:
            optimizer.param_groups = [next(groups) for _ in optimizer.param_groups]
            optimizer.state = self.state
            optimizer.step()


def _create_adamw(parameters: Iterable[nn.Parameter], learning_rate: float, weight_decay: float) -> optim.AdamW:
    return optim.AdamW(parameters, learning_rate, betas=_ADAM_BETAS, weight_decay=weight_decay, fused=True)


def check_optimizer_name(name: str) -> None:
    """Raise a `ValueError` unless `name` is in `OPTIMIZER_NAMES`.

    Args:
        name: A recipe's `optimizer`.
    """
    if name not in OPTIMIZER_NAMES:
        raise ValueError(f"optimizer={name!r} is unknown; choose from {', '.join(OPTIMIZER_NAMES)}")


def create_optimizer(name: str, model: nn.Module, learning_rate: float, weight_decay: float) -> optim.Optimizer:
    """Create an optimizer for all parameters of a model.

    Args:
        name: One of `OPTIMIZER_NAMES`. "muon" and "soap" optimize the hidden matrices, and leave the rest to AdamW.
        model: The model, already on its device.
        learning_rate: The peak learning rate.
        weight_decay: The weight decay.

    Returns:
        The optimizer.
    """
    check_optimizer_name(name)
    if name == "adamw":
        return _create_adamw(model.parameters(), learning_rate, weight_decay)
    if name == "rmsprop":
        # TensorFlow's defaults, which Terner et al. used.
        return optim.RMSprop(model.parameters(), learning_rate, alpha=0.9, eps=1e-7, weight_decay=weight_decay)
    if name == "sgd":
        return optim.SGD(model.parameters(), learning_rate, weight_decay=weight_decay)
    hidden_matrices = []
    other_parameters = []
    for parameter_name, parameter in model.named_parameters():
        if parameter.ndim == 2 and "embedding" not in parameter_name and "head" not in parameter_name:
            hidden_matrices.append(parameter)
        else:
            other_parameters.append(parameter)
    matrix_optimizer_class = Muon if name == "muon" else Soap
    return CombinedOptimizer(
        matrix_optimizer_class(hidden_matrices, learning_rate, weight_decay),
        _create_adamw(other_parameters, learning_rate, weight_decay),
    )
