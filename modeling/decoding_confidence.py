"""Turn the network's probability for a word into a calibrated probability that the word is right.

For a probability p and features x, the score is `sigmoid(slope * logit(p) + shift(x)) * sigmoid(ceiling(x))`, where
`shift` and `ceiling` are affine. The first factor corrects the network's own uncertainty. The second is the share of
such words that are right when the network is certain.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from .utils_arrays import Array

# The key in processor_config.json.
CONFIDENCE_KEY = "confidence_model"
# Identifies the formula and the features. Increment it, and keep reading older versions, when either changes.
CONFIDENCE_VERSION = 1
# Added to both terms of the odds, so that they are finite for probabilities of 0 and 1.
ODDS_SMOOTHING = 1e-5

# Takes a word's index in its batch and the network's probability for its text. Returns the text's score, and the
# factor for the probabilities of its alternatives.
WordCalibrator = Callable[[int, float], tuple[float, float]]


class CalibratorFactory(Protocol):
    """What a task needs of a confidence model."""

    def create_calibrator(self, features: Array) -> WordCalibrator:
        """Return the calibrator of a batch, given its `features`, [words, features].

        Args:
            features: The confidence features of the batch's words.

        Returns:
            A calibrator for those words.
        """


def compute_sigmoid(logits: Array) -> Array:
    """Return the logistic function of `logits`, in a form that cannot overflow.

    Args:
        logits: An array of any shape.

    Returns:
        Probabilities of the same shape.
    """
    return 0.5 + 0.5 * np.tanh(logits / 2)


@dataclass(frozen=True)
class ConfidenceModel:
    """The fitted parameters. They are valid only for the network and the lexicon that they were fitted on.

    Attributes:
        slope: The factor on the network's log odds.
        weights: The weights of the shift and of the ceiling, [2, features].
        biases: Their constant terms, [2].
    """

    slope: float
    weights: Array
    biases: Array

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Read the result of `to_dict`.

        Args:
            stored: The value in `processor_config.json`.

        Returns:
            The confidence model.

        Raises:
            ValueError: `stored` has another version, or parameters of the wrong shape.
        """
        if stored["version"] != CONFIDENCE_VERSION:
            raise ValueError(
                f"{CONFIDENCE_KEY} has version {stored['version']}, and this Warraq reads {CONFIDENCE_VERSION}: "
                "upgrade Warraq"
            )
        weights = np.array(stored["weights"], np.float32)
        biases = np.array(stored["biases"], np.float32)
        if weights.shape[:-1] != (2,) or biases.shape != (2,):
            raise ValueError(
                f"{CONFIDENCE_KEY} must have weights of shape (2, features) and biases of shape (2,); "
                f"got {weights.shape} and {biases.shape}"
            )
        return cls(stored["slope"], weights, biases)

    def to_dict(self) -> dict[str, Any]:
        """Return the parameters in JSON types."""
        return {
            "version": CONFIDENCE_VERSION,
            "slope": self.slope,
            "weights": self.weights.tolist(),
            "biases": self.biases.tolist(),
        }

    def create_calibrator(self, features: Array) -> WordCalibrator:
        """Evaluate the affine functions for a whole batch.

        Args:
            features: The result of `build_confidence_features`, [words, features].

        Returns:
            The function that completes the score of one word.

        Raises:
            ValueError: The model was fitted on another number of features.
        """
        if features.shape[1] != self.weights.shape[1]:
            raise ValueError(
                f"{CONFIDENCE_KEY} has {self.weights.shape[1]} features, but this model gives {features.shape[1]}; "
                "fit it again, or set it to null in processor_config.json"
            )
        shift_logits, ceiling_logits = (features @ self.weights.T + self.biases).T
        odds_factors = np.exp(-shift_logits, dtype=np.float64).tolist()
        ceilings = compute_sigmoid(ceiling_logits).tolist()
        slope = self.slope

        def calibrate_word(index: int, probability: float) -> tuple[float, float]:
            # Rounding can put a probability slightly above 1.
            remainder = abs(1 - probability) + ODDS_SMOOTHING
            error_odds = (remainder / (probability + ODDS_SMOOTHING)) ** slope * odds_factors[index]
            score = ceilings[index] / (1 + error_odds)
            # Alternatives only shrink: with a lower score they keep their ratio to it, and with a higher one their
            # share of the rest. So none overtakes the text, and the sum is at most 1.
            if score < probability:
                return score, score / probability
            return score, (1 - score) / remainder

        return calibrate_word
