"""Whether answers are right as often as their probabilities say, and a temperature that helps."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from kegcl.qa._data.predictions import Prediction, summarize

_BINS = 10
# Of ln T. Without it, a few dev questions that are all right would drive T to 0.
_PRIOR_SPREAD = 0.5


def fitted_temperature(predictions: Sequence[Prediction]) -> float:
    """The T that minimises Σ cross-entropy(scores / T) + (ln T)² / (2 · 0.5²)."""

    def cost(log: float) -> float:
        scaled = [
            each._replace(scores=each.scores.astype(float) / math.exp(log)) for each in predictions
        ]
        return len(scaled) * summarize(scaled)["loss"] + (log / _PRIOR_SPREAD) ** 2 / 2

    return math.exp(minimize_scalar(cost, bounds=(-3, 3), method="bounded").x)


def confidence_bins(confidence: np.ndarray) -> list[np.ndarray]:
    """A mask for each of ten bins of equal width that is not empty."""
    place = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return [place == each for each in np.unique(place)]


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """Σ share · |accuracy − mean confidence| over the bins."""
    gaps = (abs((correct - confidence)[mask].sum()) for mask in confidence_bins(confidence))
    return float(sum(gaps) / len(correct))


def calibration_metrics(temperature: float, **splits: Sequence[Prediction]) -> dict[str, Any]:
    """The error without the temperature and with it, from scores that have been divided by it."""

    def error(predictions: Sequence[Prediction], scale: float) -> float | None:
        if not (scored := [each for each in predictions if len(each.scores)]):
            return None
        confidence = np.array([softmax(scale * each.scores).max() for each in scored])
        return calibration_error(confidence, np.array([bool(each.correct) for each in scored]))

    errors = {
        name: {"before": error(own, temperature), "after": error(own, 1)}
        for name, own in splits.items()
    }
    return {"temperature": temperature, **errors}
