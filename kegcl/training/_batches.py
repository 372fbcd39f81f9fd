"""What every task's batches share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from kegcl.ragged import Ragged

# Shuffled examples are sorted by length within pools of this many batches. That leaves little
# padding, and an example still gets other batch mates in each epoch.
_BATCHES_A_POOL = 32


@dataclass(frozen=True)
class Tensors:
    """A dataclass whose tensors, and those of its fields, move together."""

    def to(self, device: torch.device | str) -> Self:
        device = torch.device(device)
        movable = {name: value for name, value in vars(self).items() if hasattr(value, "to")}
        return replace(self, **{name: _moved(value, device) for name, value in movable.items()})


def _moved(value: Any, device: torch.device) -> Any:
    if isinstance(value, Tensor) and value.is_cpu and device.type == "cuda":
        # A copy from ordinary memory would wait for all that the GPU has been given to do.
        return value.pin_memory().to(device, non_blocking=True)
    return value.to(device)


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


def padded(rows: Ragged, fill: int) -> Tensor:
    """[rows, the longest one's length]."""
    filled = np.arange(rows.lengths.max()) < rows.lengths[:, None]
    matrix = np.full(filled.shape, fill, np.int64)
    matrix[filled] = rows.values
    return torch.from_numpy(matrix)


def long_tensor(values: Any) -> Tensor:
    return torch.from_numpy(np.asarray(values, np.int64))


def _chunks(values: np.ndarray, size: int) -> list[np.ndarray]:
    return [values[start : start + size] for start in range(0, len(values), size)]
