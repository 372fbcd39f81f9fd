"""Graph attention with a learnt bias for each kind of edge."""

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.additive_attention import attend, attention_weights
from kegcl.nn.graph import GraphBatch
from kegcl.nn.layer import GraphLayer


class EdgeKindAttention(GraphLayer):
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
        values = self.project(x).unflatten(1, (len(self.end_weight), -1))
        # Answering a question should never wait for a compiler.
        parts = values, self._ends(x), graph._by_own_kind(self.kind_bias), graph, edge_mask
        return attend(*parts, may_compile=self.training).flatten(1)

    def attention_weights(
        self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None
    ) -> Tensor:
        """α as [heads, edges + nodes], in the order of `graph.adjacency`."""
        return attention_weights(
            self._ends(x), graph._by_own_kind(self.kind_bias), graph, edge_mask
        )

    def _ends(self, x: Tensor) -> Tensor:
        # ⟨u, W x⟩ = ⟨Wᵀ u, x⟩, which is one thin product for all heads.
        heads = len(self.end_weight)
        folded = self.end_weight @ self.project.weight.unflatten(0, (heads, -1))
        return (x @ folded.flatten(0, 1).T).unflatten(1, (heads, 2))
