"""Which examples share a batch."""

from collections.abc import Sequence

import numpy as np

# Shuffled examples are sorted by length within pools of this many batches. That leaves little
# padding, and an example still gets other batch mates in each epoch.
_BATCHES_A_POOL = 32


def plan_by_length(
    lengths: np.ndarray, batch_size: int, *, shuffle_seed: Sequence[int] | None
) -> list[np.ndarray]:
    """Every example once, in batches of similar length."""
    if shuffle_seed is None:
        return _chunks(np.argsort(lengths, kind="stable"), batch_size)
    random = np.random.default_rng(shuffle_seed)
    batches = [
        batch
        for pool in _chunks(random.permutation(len(lengths)), batch_size * _BATCHES_A_POOL)
        for batch in _chunks(pool[np.argsort(lengths[pool], kind="stable")], batch_size)
    ]
    return [batches[at] for at in random.permutation(len(batches))]


def _chunks(values: np.ndarray, size: int) -> list[np.ndarray]:
    return [values[start : start + size] for start in range(0, len(values), size)]
