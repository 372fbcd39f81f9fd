"""Biaffine forms (Dozat and Manning 2017), which score pairs of vectors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad


class Biaffine(nn.Module):
    """score_k(x, y) = [x; 1]ᵀ U_k [y; 1] / √width, for each of `outputs` matrices."""

    def __init__(self, *, width: int, outputs: int = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(outputs, width + 1, width + 1))
        self._scale = width**-0.5

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """Of given pairs. Shapes: x and y [pairs, width] → [pairs, outputs]."""
        mapped = _with_one(x) @ self.weight.transpose(0, 1).flatten(1)
        by_output = mapped.unflatten(1, (len(self.weight), self.weight.size(2)))
        return (by_output * _with_one(y).unsqueeze(1)).sum(dim=2) * self._scale

    def all_pairs(self, x: Tensor, y: Tensor) -> Tensor:
        """Under U_0. Shapes: x [batch, n, width], y [batch, m, width] → [batch, n, m]."""
        return _with_one(x) @ self.weight[0] @ _with_one(y).transpose(1, 2) * self._scale


def _with_one(x: Tensor) -> Tensor:
    return pad(x, (0, 1), value=1.0)
