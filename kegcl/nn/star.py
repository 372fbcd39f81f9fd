"""The Star-Transformer of Guo et al. (2019), on any graph. Theirs is a ring of tokens."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.segments import spread
from kegcl.nn._kernels.sparse import Adjacency, stable_order
from kegcl.nn.dot_product_attention import DotProductAttention
from kegcl.nn.graph import GraphBatch


class StarLayer(nn.Module):
    """With e the nodes' inputs, and a relay r for each graph,

        h_t ← LayerNorm(ReLU(Attention(h_t; its neighbours' h, h_t, e_t and r)))
        r   ← LayerNorm(ReLU(Attention(r; r and the new h of all its graph's nodes)))

    Without `updates_relay`, as for a last layer whose relay nothing reads, r stays as it is.

    Shapes: h and e [nodes, width], relay [graphs, width] → the new h and relay.
    """

    def __init__(self, *, width: int, heads: int, updates_relay: bool = True) -> None:
        super().__init__()
        self.nodes = _Update(width, heads)
        self.relay = _Update(width, heads) if updates_relay else None

    def forward(
        self,
        h: Tensor,
        e: Tensor,
        relay: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        to_nodes, to_relays = graph.kept("star", lambda: _star_edges(graph))
        h = self.nodes(h, torch.cat([h, e, relay]), to_nodes, edge_mask)
        if self.relay:
            relay = self.relay(relay, torch.cat([h, relay]), to_relays, node_mask)
        return h, relay


class _Edges(NamedTuple):
    adjacency: Adjacency
    #: Where each edge of `adjacency` stood before sorting, when those that a mask covers led.
    order: Tensor


class _Update(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention = DotProductAttention(width=width, heads=heads)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, seen: Tensor, edges: _Edges, mask: Tensor | None) -> Tensor:
        weight = x.new_ones(len(edges.order))
        if mask is not None:
            weight = spread(torch.cat([mask.to(x.dtype), weight[len(mask) :]]), edges.order)
        return self.norm(self.attention(x, seen, edges.adjacency, weight).relu())


def _star_edges(graph: GraphBatch) -> tuple[_Edges, _Edges]:
    count, graphs = graph.node_count, graph.graph_count
    nodes, relays = (torch.arange(each, device=graph.batch.device) for each in (count, graphs))
    source, target = graph.edge_index
    return (
        _sorted(
            [source, nodes, count + nodes, 2 * count + graph.batch],
            [target, nodes, nodes, nodes],
            source_count=2 * count + graphs,
            target_count=count,
        ),
        _sorted(
            [nodes, count + relays],
            [graph.batch, relays],
            source_count=count + graphs,
            target_count=graphs,
        ),
    )


def _sorted(sources: list[Tensor], targets: list[Tensor], **counts: int) -> _Edges:
    order = stable_order(torch.cat(targets), counts["target_count"])
    source, target = (spread(torch.cat(ends), order) for ends in (sources, targets))
    return _Edges(Adjacency(source, target, **counts), order)
