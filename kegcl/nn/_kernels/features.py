"""Node features that may be mostly zeros, such as bags of words."""

from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from kegcl.nn._kernels.sparse import Adjacency, weighted_sum


@dataclass(frozen=True)
class SparseFeatures:
    """A [nodes, width] matrix, as an edge from the column to the row of each value but the zeros.

    Dropout and a linear map then cost as much as there are values.
    """

    entries: Adjacency
    values: Tensor

    @classmethod
    def from_scipy(cls, matrix: Any, device: torch.device | None = None) -> Self:
        found, (nodes, width) = matrix.tocsr().tocoo(), matrix.shape
        column, row = (torch.tensor(each, device=device).long() for each in (found.col, found.row))
        entries = Adjacency(column, row, source_count=width, target_count=nodes)
        return cls(entries, torch.tensor(found.data, device=device))


Features = Tensor | SparseFeatures


def dropout(x: Features, rate: float, training: bool) -> Features:
    if isinstance(x, SparseFeatures):
        return replace(x, values=dropped(x.values, rate) if training else x.values)
    return dropped(x, rate) if training else x


def dropped(x: Tensor, rate: float) -> Tensor:
    """torch's dropout, whose Bernoulli draws take several times as long on a CPU."""
    return x * torch.rand_like(x).ge_(rate).div_(1 - rate) if rate else x


class Projection(nn.Module):
    """out = x Wᵀ, with Glorot's first weights. Shapes: x [nodes, in_width] → [nodes, out_width]."""

    def __init__(self, in_width: int, out_width: int, *, parts: int = 1) -> None:
        """`parts` maps stand side by side in the output, each drawn as if it were alone."""
        super().__init__()
        self._parts = parts
        self.weight = nn.Parameter(torch.empty(parts * out_width, in_width))
        for part in self.weight.chunk(parts):
            nn.init.xavier_uniform_(part.data)

    def forward(self, x: Features) -> Tensor:
        if isinstance(x, SparseFeatures):
            return weighted_sum(self.weight.T[None], x.values[None], x.entries)[0]
        return functional.linear(x, self.weight)

    def after_dropout(self, x: Features, rate: float) -> Tensor:
        """As `forward`, but each part reads x under a dropout mask of its own."""
        maps = self.weight.unflatten(0, (self._parts, -1)).transpose(1, 2)
        if isinstance(x, SparseFeatures):
            out = weighted_sum(maps, dropped(x.values.repeat(self._parts, 1), rate), x.entries)
        else:
            out = dropped(x.repeat(self._parts, 1, 1), rate) @ maps
        return out.transpose(0, 1).flatten(1)
