import numpy as np
import pytest
from scipy import stats

from kegcl.training.statistics import (
    beats_guessing,
    over_runs,
    paired_difference,
    paired_metric_difference,
)


def test_one_seed_gives_the_interval_of_a_paired_t_test():
    random = np.random.default_rng(0)
    baseline = random.random(1000) < 0.5
    marks = np.where(random.random(1000) < 0.1, random.random(1000) < 0.7, baseline)
    expected = stats.ttest_rel(1.0 * marks, 1.0 * baseline).confidence_interval()
    found = paired_difference(1.0 * marks[None], 1.0 * baseline[None], same_seeds=True)
    assert found.mean == pytest.approx(marks.mean() - baseline.mean())
    assert found[1:] == pytest.approx(expected, abs=1.5e-3)


def test_noise_between_seeds_widens_the_interval_unless_both_sides_share_it():
    lucky_and_not = np.repeat([[0.0], [1.0]], 50, axis=1)
    assert paired_difference(lucky_and_not, lucky_and_not, same_seeds=True) == (0, 0, 0)
    apart = paired_difference(lucky_and_not, lucky_and_not, same_seeds=False)
    assert apart == pytest.approx((0, -1, 1))


@pytest.mark.parametrize("attempts", [1, 10])
def test_guessing_passes_about_once_in_twenty(attempts):
    random, chances = np.random.default_rng(0), [0.2, 0.5] * 200
    best = (random.random((1000, attempts, 400)) < chances).mean(axis=2).max(axis=1)
    passed = [beats_guessing(each, chances, attempts=attempts) for each in best]
    assert 0.03 < np.mean(passed) < 0.08


def test_any_metric_gets_the_interval_that_accuracy_does():
    marks, baseline = 1.0 * (np.random.default_rng(0).random((2, 3, 300)) < 0.6)
    found = paired_metric_difference(lambda a, b: np.mean(a == b), np.ones(300), marks, baseline)
    assert found == pytest.approx(paired_difference(marks, baseline, same_seeds=True), abs=6e-3)


def test_over_runs():
    assert over_runs([{"a": 1}, {"a": 2}, {"a": 3}]) == {"a": {"mean": 2, "std": 1, "seeds": 3}}
