import pytest
import torch

from warraq.training.optimizer_soap import Soap
from warraq.training.optimizers import Muon


@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_muon_matches_torch(shape):
    torch.manual_seed(0)
    actual = torch.nn.Parameter(torch.randn(shape))
    expected = torch.nn.Parameter(actual.detach().clone())
    optimizers = Muon([actual], 0.1, 0.5), torch.optim.Muon([expected], 0.1, 0.5, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        actual.grad = expected.grad = torch.randn(shape)
        for optimizer in optimizers:
            optimizer.step()
    assert torch.allclose(actual, expected, atol=0.005)


def fit_linear_map(optimizer_class, inputs, targets):
    """Return the weights after a fixed number of steps from zero."""
    weights = torch.nn.Parameter(inputs.new_zeros(targets.shape[1], inputs.shape[1]))
    optimizer = optimizer_class([weights], lr=0.05, weight_decay=0.0)
    scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, 300)
    for _ in range(300):
        optimizer.zero_grad()
        (inputs @ weights.T - targets).square().mean().backward()
        optimizer.step()
        scheduler.step()
    return weights.detach()


def test_soap_converges_on_correlated_inputs_where_adam_does_not():
    torch.manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(8, 8)).Q
    inputs = torch.randn(200, 8) * torch.logspace(0, -2, 8) @ rotation
    expected = torch.randn(12, 8)
    soap_error, adam_error = (
        (fit_linear_map(optimizer_class, inputs, inputs @ expected.T) - expected).norm()
        for optimizer_class in (Soap, torch.optim.AdamW)
    )
    assert soap_error < adam_error / 3


def test_soap_keeps_weights_whose_gradient_is_zero():
    weights = torch.nn.Parameter(torch.ones(3, 5))
    optimizer = Soap([weights], lr=0.1, weight_decay=0.0)
    weights.grad = torch.zeros(3, 5)
    for _ in range(25):
        optimizer.step()
    assert torch.equal(weights, torch.ones(3, 5))
