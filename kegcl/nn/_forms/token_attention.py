"""Attention between a context's tokens and its graph's nodes, both ways."""

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.padding import Padding
from kegcl.nn.graph import GraphBatch


class TokenAttention(nn.Module):
    """With t = W LayerNorm(token states), and Attention(queries, keys) of several heads:

        before the graph layers    x_k ← x_k + Attention(x_k, t)
        after them                 s_i = Attention(t_i, h),  u = mean_i MLP([t_i; s_i; t_i ⊙ s_i])

    Shapes: t [graphs, tokens, width]; visible [graphs, tokens]; x and h [nodes, width];
    u [graphs, width].
    """

    def __init__(self, *, text_width: int, width: int, heads: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(text_width), nn.Linear(text_width, width))
        self.to_tokens = nn.MultiheadAttention(width, heads, batch_first=True)
        self.to_nodes = nn.MultiheadAttention(width, heads, batch_first=True)
        self.compare = nn.Sequential(
            nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, width)
        )

    def inform_nodes(self, x: Tensor, graph: GraphBatch, t: Tensor, visible: Tensor) -> Tensor:
        padding = Padding.of(graph)
        read, _ = self.to_tokens(padding.pad(x), t, t, ~visible, need_weights=False)
        return x + padding.unpad(read)

    def inform_tokens(
        self, h: Tensor, graph: GraphBatch, t: Tensor, visible: Tensor, node_mask: Tensor | None
    ) -> Tensor:
        padding = Padding.of(graph)
        kept = torch.ones_like(graph.batch, dtype=torch.bool) if node_mask is None else node_mask
        nodes = padding.pad(h)
        s, _ = self.to_nodes(t, nodes, nodes, ~padding.pad(kept), need_weights=False)
        compared = self.compare(torch.cat([t, s, t * s], dim=2))
        return (compared * visible[:, :, None]).sum(dim=1) / visible.sum(dim=1, keepdim=True)
