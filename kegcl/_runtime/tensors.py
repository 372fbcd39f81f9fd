"""Making tensors from rows, and moving them to a device together."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from kegcl._io.ragged import Ragged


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


def padded(rows: Ragged, fill: int) -> Tensor:
    """[rows, the longest one's length]."""
    filled = np.arange(rows.lengths.max()) < rows.lengths[:, None]
    matrix = np.full(filled.shape, fill, np.int64)
    matrix[filled] = rows.values
    return torch.from_numpy(matrix)


def long_tensor(values: Any) -> Tensor:
    return torch.from_numpy(np.asarray(values, np.int64))
