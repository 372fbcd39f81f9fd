"""Attention between the two graphs of a pair."""

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.padding import Padding
from kegcl.nn.biaffine import Biaffine
from kegcl.nn.graph import GraphBatch


class CrossGraphAttention(nn.Module):
    """Graphs 2i and 2i + 1 are a pair. With a_jk = Biaffine(x_j, y_k) between their nodes,

        s_j = Σ_k softmax_k(a_jk) · y_k,    out_j = ReLU(W [x_j; s_j; x_j − s_j; x_j ⊙ s_j])

    and likewise for each y_k, with the softmax over j. Against an empty graph, s is 0.

    Shapes: x [nodes, width] → [nodes, width].
    """

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.score = Biaffine(width=width)
        with torch.no_grad():  # so that like nodes find each other from the start
            self.score.weight[0, :-1, :-1] = torch.eye(width)
        self.combine = nn.Linear(4 * width, width)

    def forward(self, x: Tensor, graph: GraphBatch) -> Tensor:
        padding = Padding.of(graph)
        first, second = padding.pad(x).unflatten(0, (-1, 2)).unbind(1)
        absent = ~padding.pad(torch.ones_like(graph.batch).bool()).unflatten(0, (-1, 2))
        scores, lowest = self.score.all_pairs(first, second), torch.finfo(x.dtype).min
        summaries = [
            scores.masked_fill(absent[:, 1, None], lowest).softmax(dim=2) @ second,
            scores.mT.masked_fill(absent[:, 0, None], lowest).softmax(dim=2) @ first,
        ]
        s = padding.unpad(torch.stack(summaries, dim=1).flatten(0, 1))
        return self.combine(torch.cat([x, s, x - s, x * s], dim=1)).relu()
