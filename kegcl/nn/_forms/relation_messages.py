"""Messages that depend on the words of their edge's relation."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.graph import GraphBatch


class EdgeTypeVectors(nn.Module):
    """e_r = LayerNorm(W v_r), where v_r is the sentence vector of relation r's name.

    Inverses have a W of their own, and the context node's types have learnt vectors.

    Shapes: v [relations, name_width] → [edge types, width].
    """

    def __init__(self, *, name_width: int, width: int, context_types: int) -> None:
        super().__init__()
        self.project = nn.Linear(name_width, 2 * width, bias=False)
        self.context = nn.Parameter(torch.randn(2, context_types, width))

    def forward(self, v: Tensor) -> Tensor:
        named = self.project(v).unflatten(1, (2, -1)).transpose(0, 1)
        return torch.cat([layer_norm(named, named.shape[2:]), self.context], dim=1).flatten(0, 1)


class RelationMessages(EdgeKindAttention):
    """out_t = Σ_s α(s→t) · ((1 + Γ e) ⊙ W x_s + B e), where e is the vector of the edge's type.

    α is `EdgeKindAttention`'s, and a self-loop has e = 0. Γ and B start at 0, so it starts as
    that layer. Unlike it, this one holds a vector for each edge.

    Shapes: x [nodes, width], edge_mask [edges] → [nodes, width].
    """

    def __init__(self, *, width: int, heads: int, edge_kind_count: int) -> None:
        super().__init__(width=width, heads=heads, edge_kind_count=edge_kind_count)
        #: Γ and B.
        self.modulation = nn.Parameter(torch.zeros(2, width, width))

    def forward(self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        if graph._type_vectors is None:
            raise ValueError("this graph's edge types have no vectors")
        types = graph.in_adjacency_order(graph.edge_type, self_loops=graph.edge_type_count)
        gain, shift = pad(graph._type_vectors, (0, 0, 0, 1)) @ self.modulation.mT
        messages = torch.addcmul(
            shift.index_select(0, types),
            (1 + gain).index_select(0, types),
            self.project(x).index_select(0, graph.adjacency.source),
        )
        alpha = self.attention_weights(x, graph, edge_mask).T
        weighted = (messages.unflatten(1, (alpha.size(1), -1)) * alpha[:, :, None]).flatten(1)
        return torch.zeros_like(x).index_add_(0, graph.adjacency.target, weighted)
