"""SOAP (Vyas et al. 2024): Adam in the eigenbases of the covariances of a gradient's rows and of its columns."""

from typing import Any

import torch
from torch import Tensor

from .optimizer_base import MatrixOptimizer

_MOMENTUM = 0.95
# The decay of the covariances, and of Adam's second moment.
_VARIANCE_DECAY = 0.99
_BASIS_UPDATE_INTERVAL = 10
_EPSILON = 1e-10
_SIDES = ("left", "right")


def _compute_covariances(gradient: Tensor) -> dict[str, Tensor]:
    return {"left": gradient @ gradient.T, "right": gradient.T @ gradient}


def _create_state(gradient: Tensor) -> dict[str, Any]:
    state: dict[str, Any] = {"step": 0, "average": torch.zeros_like(gradient), "variance": torch.zeros_like(gradient)}
    for side, covariance in _compute_covariances(gradient).items():
        state[f"{side}_covariance"] = covariance
        # In float32, `eigh` can fail to converge on a covariance of low rank.
        state[f"{side}_basis"] = torch.linalg.eigh(covariance.double()).eigenvectors.flip(1).to(gradient.dtype)
    return state


def _compute_adam_update(state: dict[str, Any], gradient: Tensor) -> Tensor:
    """Update both moments, and return Adam's step. Only the second moment is stored in the rotated coordinates."""
    left, right = state["left_basis"], state["right_basis"]
    state["step"] += 1
    state["average"].lerp_(gradient, 1 - _MOMENTUM)
    state["variance"].lerp_((left.T @ gradient @ right).square_(), 1 - _VARIANCE_DECAY)
    average = left.T @ state["average"] @ right / (1 - _MOMENTUM ** state["step"])
    variance = state["variance"] / (1 - _VARIANCE_DECAY ** state["step"])
    return left @ (average / (variance.sqrt_() + _EPSILON)) @ right.T


def _update_bases(state: dict[str, Any]) -> None:
    """Take one step of orthogonal iteration on each side, with the vectors sorted by their estimated eigenvalues."""
    for dimension, side in enumerate(_SIDES):
        basis = state[f"{side}_basis"]
        product = state[f"{side}_covariance"] @ basis
        order = (basis * product).sum(dim=0).argsort(descending=True)
        state["variance"] = state["variance"].index_select(dimension, order)
        state[f"{side}_basis"] = torch.linalg.qr(product[:, order]).Q


class Soap(MatrixOptimizer):
    """The SOAP optimizer. A matrix's first gradient only initializes its bases."""

    def compute_update(self, state: dict[str, Any], gradient: Tensor, lr: float) -> tuple[Tensor, float] | None:
        """See `MatrixOptimizer.compute_update`."""
        if not state:
            state.update(_create_state(gradient))
            return None
        update = _compute_adam_update(state, gradient)
        for side, covariance in _compute_covariances(gradient).items():
            state[f"{side}_covariance"].lerp_(covariance, 1 - _VARIANCE_DECAY)
        if state["step"] % _BASIS_UPDATE_INTERVAL == 0:
            _update_bases(state)
        return update, lr
