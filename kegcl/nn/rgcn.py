"""The relational graph convolution of Schlichtkrull et al. (2018)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.features import Projection
from kegcl.nn._kernels.segments import group_sum, spread
from kegcl.nn._kernels.sparse import Adjacency, stable_order, weighted_sum
from kegcl.nn.graph import GraphBatch
from kegcl.nn.layer import GraphLayer


class RelationalConvolution(GraphLayer):
    """out_t = W₀ x_t + Σ_r W_r · mean of x_s over the edges s → t of type r.

    W_r is a full matrix; or with `bases`, Σ_b a_rb V_b; or with `blocks`, block-diagonal. This
    equals PyG's RGCNConv without a bias. That multiplies every node by every W_r, and this only
    the (type, target) pairs that have an edge. Finding those waits for a GPU once a batch.
    """

    def __init__(
        self,
        *,
        in_width: int,
        out_width: int,
        edge_type_count: int,
        bases: int | None = None,
        blocks: int | None = None,
    ) -> None:
        super().__init__()
        if bases and blocks:
            raise ValueError("give bases or blocks, not both")
        if blocks and (in_width % blocks or out_width % blocks):
            raise ValueError(f"{blocks} blocks do not divide widths {in_width} and {out_width}")
        split = blocks or 1
        shape = bases or edge_type_count, split, in_width // split, out_width // split
        bound = math.sqrt(6 / sum(shape[2:]))
        #: W_r or V_b, as [edge types or bases, blocks, in, out].
        self.weight = nn.Parameter(torch.empty(shape).uniform_(-bound, bound))
        #: a, drawn so that W_r starts as large as a full one.
        self.mixture = (
            nn.Parameter(torch.randn(edge_type_count, bases) / bases**0.5) if bases else None
        )
        self.self_loop = Projection(in_width, out_width)

    def forward(self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        pairs = graph.kept("typed targets", lambda: _typed_targets(graph))
        weight = x.new_ones(len(pairs.order))
        if edge_mask is not None:
            weight = spread(edge_mask.to(x.dtype), pairs.order)
        total = group_sum(weight, pairs.incoming.target, pairs.incoming.target_count)
        # Below 1, a weight must fade its edge out, and a mean would scale it back up.
        share = weight / spread(torch.where(total > 1, total, 1), pairs.incoming.target)
        means = weighted_sum(x[None], share[None], pairs.incoming)[0]
        by_type = zip(means.split(pairs.counts), self._matrices(graph), strict=True)
        messages = torch.cat([_product(rows, matrix) for rows, matrix in by_type])
        summed = weighted_sum(messages[None], x.new_ones(1, len(messages)), pairs.outgoing)[0]
        return self.self_loop(x) + summed

    def _matrices(self, graph: GraphBatch) -> tuple[Tensor, ...]:
        weight = self.weight
        if self.mixture is not None:
            weight = torch.tensordot(self.mixture, weight, dims=1)
        if graph._type_mixture is not None:
            weight = torch.tensordot(graph._type_mixture, weight, dims=1)
        return weight.squeeze(1).unbind()


def _product(rows: Tensor, matrix: Tensor) -> Tensor:
    if matrix.ndim == 2:
        return rows @ matrix
    return torch.einsum("nbi,bio->nbo", rows.unflatten(1, matrix.shape[:2]), matrix).flatten(1)


class _TypedTargets(NamedTuple):
    """The (edge type, target) pairs that have an edge, in that order."""

    #: The graph's edges, by pair.
    order: Tensor
    #: From those edges' sources to their pairs, and from each pair to its target.
    incoming: Adjacency
    outgoing: Adjacency
    #: The pairs of each edge type.
    counts: list[int]


def _typed_targets(graph: GraphBatch) -> _TypedTargets:
    (source, target), nodes = graph.edge_index, graph.node_count
    key = graph.edge_type * nodes + target
    order = stable_order(key, graph.edge_type_count * nodes)
    keys, pair = spread(key, order).unique_consecutive(return_inverse=True)
    by_target = stable_order(pair_target := keys % max(nodes, 1), nodes)
    return _TypedTargets(
        order,
        Adjacency(spread(source, order), pair, source_count=nodes, target_count=len(keys)),
        Adjacency(
            by_target, spread(pair_target, by_target), source_count=len(keys), target_count=nodes
        ),
        (keys // max(nodes, 1)).bincount(minlength=graph.edge_type_count).tolist(),
    )
