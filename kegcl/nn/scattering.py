"""Edge scattering: each edge adds a vector for its kind to its target."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from kegcl.nn._kernels.sparse import weighted_sum
from kegcl.nn.graph import GraphBatch


class EdgeScattering(nn.Module):
    """out_t = x_t + Σ_s MLP([one-hot type of s; one-hot type of s→t; one-hot type of t]).

    The MLP runs once for each kind of edge, not once for each edge.

    Shapes: x [nodes, width], edge_mask [edges], true for edges to keep → [nodes, width].
    """

    kind_features: Tensor

    def __init__(self, *, width: int, node_type_count: int, edge_type_count: int) -> None:
        super().__init__()
        counts = node_type_count, edge_type_count, node_type_count
        kinds = torch.cartesian_prod(*(torch.arange(count) for count in counts))
        parts = [one_hot(part, count) for part, count in zip(kinds.T, counts, strict=True)]
        self.register_buffer("kind_features", torch.cat(parts, dim=1).float(), persistent=False)
        self.mlp = nn.Sequential(nn.Linear(sum(counts), width), nn.GELU(), nn.Linear(width, width))
        # A node sums dozens of these vectors, which at full size would drown its own features.
        with torch.no_grad():
            for weight in self.mlp[-1].parameters():
                weight.mul_(0.1)

    def forward(self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        # Rows of zeros stand for the self-loops, which scatter nothing.
        table = pad(self.mlp(self.kind_features), (0, 0, 0, graph.node_type_count))
        table = graph._by_own_kind(table.T).T.contiguous()
        weight = graph.adjacency_weights(edge_mask, self_loops=0, dtype=x.dtype)
        return x + weighted_sum(table[None], weight[None], graph.kind_adjacency)[0]
