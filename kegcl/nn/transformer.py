"""The transformer as a graph network, in which every two nodes of a graph are neighbours."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from kegcl.nn._kernels.padding import Padding
from kegcl.nn.graph import GraphBatch


class CompleteGraphAttention(nn.Module):
    """out_t = W_O [Σ_s softmax_s(⟨W_Q x_t, W_K x_s⟩ / √d) · W_V x_s for each head].

    s runs over all nodes of t's graph that `node_mask` keeps, and t itself. The edges are ignored.
    This equals torch's MultiheadAttention on each graph. Graphs are padded to the largest, and
    finding that size waits for a GPU once a batch.

    Shapes: x [nodes, width], node_mask [nodes] → [nodes, width].
    """

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self._heads = heads
        #: W_Q, W_K and W_V.
        self.project = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        padding = Padding.of(graph)
        present = padding.pad(
            torch.ones_like(graph.batch).bool() if node_mask is None else node_mask
        )
        visible = present[:, None, None] | torch.eye(
            padding.size, dtype=torch.bool, device=x.device
        )
        parts = (
            padding.pad(self.project(x)).unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        )
        query, key, value = parts.unbind()
        attended = scaled_dot_product_attention(query, key, value, attn_mask=visible)
        return self.output(padding.unpad(attended.transpose(1, 2).flatten(2)))


class TransformerBlock(nn.Module):
    """h = LayerNorm(x + CompleteGraphAttention(x)), and out = LayerNorm(h + MLP(h)).

    Shapes: x [nodes, width], node_mask [nodes] → [nodes, width].
    """

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self.attention = CompleteGraphAttention(width=width, heads=heads)
        self.mlp = nn.Sequential(
            nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        x = self.norms[0](x + self.attention(x, graph, node_mask))
        return self.norms[1](x + self.mlp(x))
