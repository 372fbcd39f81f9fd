"""Graph attention with a learnt bias for each kind of edge."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from kegcl.nn.graph import GraphBatch
from kegcl.nn.segments import group_exp, group_sum, spread
from kegcl.nn.sparse import weighted_sum


class EdgeKindAttention(nn.Module):
    """GAT (Veličković et al. 2018) over a node's incoming edges and itself. For each head,

        α(s→t) = softmax over s of LeakyReLU(⟨u, W x_s⟩ + ⟨v, W x_t⟩ + b[kind of s→t])
        out_t  = Σ_s α(s→t) · W x_s

    and the heads are concatenated. This equals PyG's GATConv with edge kinds as features, but
    only scalars are computed per edge. A mask of floats scales each edge's term in the softmax.

    Shapes: x [nodes, width], edge_mask [edges], true for edges to keep → [nodes, width].
    """

    def __init__(self, *, width: int, heads: int, edge_kind_count: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width, bias=False)
        #: u and v.
        self.end_weight = nn.Parameter(torch.empty(heads, 2, width // heads))
        self.kind_bias = nn.Parameter(torch.zeros(heads, edge_kind_count))
        nn.init.xavier_uniform_(self.project.weight)
        nn.init.normal_(self.end_weight, std=width**-0.5)

    def forward(self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        values, numerators, totals = self._attend(x, graph, edge_mask)
        # Dividing the sums touches fewer numbers than dividing the weights.
        out = weighted_sum(values, numerators, graph.adjacency) / totals.unsqueeze(-1)
        return out.transpose(0, 1).reshape(x.shape)

    def attention_weights(
        self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None
    ) -> Tensor:
        """α as [heads, edges + nodes], in the order of `graph.adjacency`."""
        _, numerators, totals = self._attend(x, graph, edge_mask)
        return numerators / spread(totals, graph.adjacency.target)

    def _attend(
        self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        heads, _, head_width = self.end_weight.shape
        source, target = graph.adjacency.source, graph.adjacency.target
        values = self.project(x).view(len(x), heads, head_width).transpose(0, 1).contiguous()
        # ⟨u, W x⟩ = ⟨Wᵀ u, x⟩, which is one thin product for all heads.
        folded = self.end_weight @ self.project.weight.view(heads, head_width, -1)
        as_source, as_target = (folded.flatten(0, 1) @ x.T).view(heads, 2, len(x)).unbind(1)
        logits = spread(as_source, source) + spread(as_target, target)
        logits = leaky_relu(logits + spread(self.kind_bias, graph.edge_kind), 0.2)
        if edge_mask is not None:
            logits = logits + graph.in_adjacency_order(edge_mask.to(x.dtype), self_loops=1).log()
        numerators = group_exp(logits, target, len(x))
        return values, numerators, group_sum(numerators, target, len(x))
