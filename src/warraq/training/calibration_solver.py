"""Fit the parameters of a `ConfidenceModel` by penalized maximum likelihood, with Fisher scoring."""

from typing import NamedTuple

import numpy as np

from ..modeling.decoding_confidence import ODDS_SMOOTHING, ConfidenceModel, compute_sigmoid
from ..modeling.utils_arrays import Array

# The precisions of Gaussian priors. They are centred on a model that leaves the network's probability nearly unchanged.
_WEIGHT_PRECISION = 1000.0
_CONSTANT_PRECISION = 1.0
_PRIOR_CEILING_LOGIT = 4.0
# Added to each feature's standard deviation, so that a nearly constant feature gets no large weight.
_SCALE_SMOOTHING = 0.1
_MAX_ITERATIONS = 25
_MAX_STEP_HALVINGS = 10
_MIN_LOSS_DECREASE = 0.05  # in nats, over all samples
# Keeps the likelihood finite when a score rounds to 0 or 1.
_MIN_LIKELIHOOD = 1e-7
_STORED_DECIMALS = 6


class ConfidenceSamples(NamedTuple):
    """Labelled words.

    Attributes:
        features: [words, features].
        probabilities: The network's probability for each word's text, [words].
        is_error: Whether that text is wrong, [words].
    """

    features: Array
    probabilities: Array
    is_error: Array


class _Objective:
    """The negative log posterior. Parameters are one vector: those of the shift, and then those of the ceiling."""

    def __init__(self, features: Array, log_odds: Array, is_error: Array) -> None:
        self._is_error = is_error
        # The shift reads all columns, and the ceiling all but the first.
        self._design = np.concatenate([log_odds[:, None], np.ones((len(features), 1)), features], 1, dtype=np.float32)
        self.shift_size = self._design.shape[1]
        self.prior_means = np.zeros(2 * self.shift_size - 1)
        self.prior_means[[0, self.shift_size]] = 1, _PRIOR_CEILING_LOGIT
        self._precisions = np.full_like(self.prior_means, _WEIGHT_PRECISION)
        self._precisions[[0, 1, self.shift_size]] = _CONSTANT_PRECISION

    def _compute_factors(self, parameters: Array) -> tuple[Array, Array]:
        shift, ceiling = np.split(parameters.astype(np.float32), [self.shift_size])
        shift_logits = self._design @ shift
        ceiling_logits = self._design[:, 1:] @ ceiling
        return compute_sigmoid(shift_logits.astype(np.float64)), compute_sigmoid(ceiling_logits.astype(np.float64))

    def compute_loss(self, parameters: Array) -> float:
        """Return the objective at `parameters`."""
        scores = np.multiply(*self._compute_factors(parameters))
        likelihoods = np.where(self._is_error, 1 - scores, scores) + _MIN_LIKELIHOOD
        return float(self._precisions @ (parameters - self.prior_means) ** 2 / 2 - np.log(likelihoods).sum())

    def compute_step(self, parameters: Array) -> Array:
        """Return the Fisher scoring step from `parameters`."""
        shifted, ceilings = self._compute_factors(parameters)
        scores = shifted * ceilings
        # The Jacobian of the log score, scaled by the root of each word's Fisher weight, [words, parameters].
        scales = np.sqrt((scores + _MIN_LIKELIHOOD) / (1 - scores + _MIN_LIKELIHOOD))
        jacobian = np.hstack(
            [
                self._design * (scales * (1 - shifted)).astype(np.float32)[:, None],
                self._design[:, 1:] * (scales * (1 - ceilings)).astype(np.float32)[:, None],
            ]
        )
        residuals = (~self._is_error - scores) / (scales * (1 - scores + _MIN_LIKELIHOOD))
        gradient = residuals.astype(np.float32) @ jacobian - self._precisions * (parameters - self.prior_means)
        return np.linalg.solve(jacobian.T @ jacobian + np.diag(self._precisions), gradient)


def _minimize_objective(objective: _Objective) -> Array:
    parameters = objective.prior_means
    loss = objective.compute_loss(parameters)
    for _ in range(_MAX_ITERATIONS):
        step = objective.compute_step(parameters)
        for _ in range(_MAX_STEP_HALVINGS):
            if (new_loss := objective.compute_loss(parameters + step)) < loss:
                break
            step /= 2
        if loss - new_loss < _MIN_LOSS_DECREASE:
            break
        parameters = parameters + step
        loss = new_loss
    return parameters


def fit_confidence_model(samples: ConfidenceSamples) -> ConfidenceModel:
    """Fit a confidence model. The result depends only on the samples.

    Args:
        samples: Words that the network and its lexicon were not trained on.

    Returns:
        The model, whose weights apply to unstandardized features.
    """
    features, probabilities, is_error = samples
    means = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    scales = features.std(axis=0) + _SCALE_SMOOTHING
    log_odds = np.log((probabilities + ODDS_SMOOTHING) / (np.abs(1 - probabilities) + ODDS_SMOOTHING))
    objective = _Objective((features - means) / scales, log_odds, is_error)
    parameters = _minimize_objective(objective)

    coefficients = parameters[1:].reshape(2, -1)  # [shift and ceiling, 1 + features]
    weights = coefficients[:, 1:] / scales
    biases = coefficients[:, 0] - weights @ means
    slope = round(float(parameters[0]), _STORED_DECIMALS)
    return ConfidenceModel(slope, weights.round(_STORED_DECIMALS), biases.round(_STORED_DECIMALS))
