"""Relations that are read by their names."""

import torch
from torch import Tensor, nn

#: The layers have weights for this many relations, whatever the graph.
LEARNT_RELATIONS = 16
# v has length 1, so without this all relations would start alike and part slowly.
_GAIN = 10


class RelationMixture(nn.Module):
    """m_r = softmax(10 W v_r), where v_r is the sentence vector of relation r's name.

    A layer takes as r's weights the mean of the learnt relations' weights under m_r. Inverses mix
    likewise, and the context node's own types stay as they are.

    Shapes: v [relations, width] → [edge types, learnt edge types].
    """

    def __init__(self, width: int, *, context_types: int) -> None:
        super().__init__()
        self._context_types = context_types
        self.weight = nn.Parameter(0.2 * torch.randn(LEARNT_RELATIONS, width))

    def forward(self, v: Tensor) -> Tensor:
        mixture = (_GAIN * v @ self.weight.T).softmax(dim=1)
        unmixed = torch.eye(self._context_types, device=v.device)
        return torch.block_diag(mixture, unmixed, mixture, unmixed)
