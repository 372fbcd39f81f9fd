"""The baseline that only counts a graph's edges."""

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.segments import group_sum, spread
from kegcl.nn.graph import GraphBatch, edge_kind_count


class EdgeCounter(nn.Module):
    """g = MLP(log(1 + c)), where c counts a graph's edges of each kind.

    A kind is (source type, edge type, target type). Self-loops count the nodes of each type.

    Shapes: edge_mask [edges], true for edges to keep → [graphs, width].
    """

    def __init__(self, *, width: int, node_type_count: int, edge_type_count: int) -> None:
        super().__init__()
        kinds = edge_kind_count(node_type_count, edge_type_count)
        self.mlp = nn.Sequential(
            nn.Linear(kinds, width), nn.GELU(), nn.Linear(width, width), nn.LayerNorm(width)
        )

    def forward(self, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        weight = graph.adjacency_weights(edge_mask, self_loops=1, dtype=torch.float32)
        kinds = edge_kind_count(graph.node_type_count, graph.edge_type_count)
        cell = spread(graph.batch, graph.adjacency.target) * kinds + graph.edge_kind
        counts = group_sum(weight, cell, graph.graph_count * kinds).view(graph.graph_count, kinds)
        return self.mlp(graph._by_learnt_kind(counts).log1p())
