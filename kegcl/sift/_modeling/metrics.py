"""GLUE's metrics, each of (truth, predicted): class numbers, or for regression, values.

They are plain numpy, because a bootstrap calls them thousands of times. Where one is undefined,
as for a constant prediction, it is 0.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata


def _accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(truth == predicted))


def _f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Of class 1, among two."""
    return _ratio(2 * float(truth @ predicted), float(truth.sum() + predicted.sum()))


def _matthews(truth: np.ndarray, predicted: np.ndarray) -> float:
    count, classes = len(truth), max(truth.max(), predicted.max()) + 1
    t, p = (np.bincount(each, minlength=classes) / count for each in (truth, predicted))
    above_chance = _accuracy(truth, predicted) - float(t @ p)
    return _ratio(above_chance, math.sqrt((1 - t @ t) * (1 - p @ p)))


def _pearson(truth: np.ndarray, predicted: np.ndarray) -> float:
    x, y = truth - truth.mean(), predicted - predicted.mean()
    return _ratio(x @ y, np.sqrt((x @ x) * (y @ y))) if np.ptp(truth) and np.ptp(predicted) else 0.0


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else 0.0


METRICS: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "accuracy": _accuracy,
    "f1": _f1,
    "matthews": _matthews,
    "pearson": _pearson,
    "spearman": lambda truth, predicted: _pearson(rankdata(truth), rankdata(predicted)),
}
