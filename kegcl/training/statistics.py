"""What accuracies over seeds do and do not show."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import numpy as np

from kegcl._runtime.messages import warn

_DRAWS, _DRAWS_AT_ONCE = 10_000, 200
_METRIC_DRAWS = 2_000
_FEWEST_TO_TRUST = 30


class Difference(NamedTuple):
    mean: float
    #: The ends of the 95% interval.
    low: float
    high: float


def over_runs(runs: Sequence[Mapping[str, float]]) -> dict[str, dict[str, float]]:
    """For each figure, its `mean` and sample `std` (0 for one run), and the number of `seeds`."""
    figures = {name: [each[name] for each in runs] for name in runs[0]}
    return {
        name: {
            "mean": round(fmean(values), 4),
            "std": round(stdev(values), 4) if len(values) > 1 else 0.0,
            "seeds": len(values),
        }
        for name, values in figures.items()
    }


def paired_difference(marks: np.ndarray, baseline: np.ndarray, *, same_seeds: bool) -> Difference:
    """The mean of `marks` less that of `baseline`, both [seeds, questions], with a bootstrap.

    Each draw resamples the questions, alike for both sides, and the seeds, alike only with
    `same_seeds`, where the rows of the two correspond.
    """
    resampled = _resamplings(len(marks), None if same_seeds else len(baseline), marks.shape[1])
    draws = [
        ((of_seeds @ marks - of_baseline @ baseline) * (uses / marks.shape[1])).sum(axis=1)
        for of_seeds, of_baseline, uses in resampled
    ]
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return Difference(float(marks.mean() - baseline.mean()), low, high)


@lru_cache(4)
def _resamplings(
    seeds: int, baseline_seeds: int | None, questions: int
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each side's shares of seeds, and each question's uses. The rows of a table share them."""
    random, parts = np.random.default_rng(0), []

    def uses(count: int) -> np.ndarray:
        return random.multinomial(count, np.full(count, 1 / count), _DRAWS_AT_ONCE)

    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        of_seeds = uses(seeds) / seeds
        of_baseline = uses(baseline_seeds) / baseline_seeds if baseline_seeds else of_seeds
        parts.append((of_seeds, of_baseline, uses(questions).astype(np.uint8)))
    return parts


def paired_metric_difference(
    metric: Callable[[np.ndarray, np.ndarray], float],
    truth: np.ndarray,
    predictions: np.ndarray,
    baseline: np.ndarray,
    *,
    same_seeds: bool = True,
) -> Difference:
    """As `paired_difference`, for a `metric(truth, predicted)` that is no mean over examples.

    Shapes: truth [examples]; predictions and baseline [seeds, examples].
    """
    random, (seeds, count), others = np.random.default_rng(0), predictions.shape, len(baseline)

    def mean(of: np.ndarray, rows: Iterable[int], at: np.ndarray) -> float:
        return fmean(metric(truth[at], of[row, at]) for row in rows)

    def draw() -> float:
        rows, at = random.integers(0, seeds, [seeds]), random.integers(0, count, [count])
        of_baseline = rows if same_seeds else random.integers(0, others, [others])
        return mean(predictions, rows, at) - mean(baseline, of_baseline, at)

    low, high = np.quantile([draw() for _ in range(_METRIC_DRAWS)], [0.025, 0.975]).tolist()
    every = np.arange(count)
    found = mean(predictions, range(seeds), every) - mean(baseline, range(others), every)
    return Difference(found, low, high)


def beats_guessing(accuracy: float, chances: Sequence[float], *, attempts: int = 1) -> bool:
    """Would guessing, at its best of `attempts`, do as well less than 5% of the time?

    `chances` holds each question's chance of a right guess. The test is a normal approximation.
    """
    spread = math.sqrt(sum(chance * (1 - chance) for chance in chances))
    needed = sum(chances) + NormalDist().inv_cdf(0.95 ** (1 / attempts)) * spread
    return accuracy * len(chances) > needed


def _warn_of_few(split: str, count: int) -> None:
    if 0 < count < _FEWEST_TO_TRUST:
        warn(
            f"the {split} results rest on {count} example(s), so each moves accuracy by "
            f"{100 / count:.0f} points. They say little of the model"
        )
