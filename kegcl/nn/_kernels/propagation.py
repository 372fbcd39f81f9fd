"""Multiplying node states by a normalised adjacency matrix."""

from typing import NamedTuple

import torch
from torch import Tensor

from kegcl.nn._kernels.segments import group_sum, spread
from kegcl.nn._kernels.sparse import Adjacency, weighted_sum
from kegcl.nn.graph import GraphBatch


class Propagation(NamedTuple):
    """A sparse [nodes, nodes] matrix. Calling it on x [nodes, width] multiplies."""

    adjacency: Adjacency
    weight: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        return weighted_sum(x[None], self.weight[None].to(x.dtype), self.adjacency)[0]


def normalized_adjacency(
    graph: GraphBatch, edge_mask: Tensor | None, *, self_loops: float, dtype: torch.dtype
) -> Propagation:
    """D^-½ (A + self_loops · I) D^-½, where D sums that matrix's edges into each node.

    An edge with an end of degree 0 weighs 0. Without a mask, the graph keeps the result.
    """

    def compute() -> Propagation:
        source, target = graph.adjacency.source, graph.adjacency.target
        weight = graph.adjacency_weights(edge_mask, self_loops=self_loops, dtype=dtype)
        degree = group_sum(weight, target, graph.node_count)
        scale = torch.where(degree > 0, degree, torch.inf).rsqrt()
        return Propagation(graph.adjacency, spread(scale, source) * weight * spread(scale, target))

    return (
        graph.kept(("normalized", self_loops, dtype), compute) if edge_mask is None else compute()
    )
