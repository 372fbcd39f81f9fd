"""The graph attention layer of Veličković et al. (2018)."""

import math

import torch
from torch import Tensor, nn

from kegcl.nn._kernels.additive_attention import attend, attention_weights
from kegcl.nn._kernels.features import Features, Projection, dropped
from kegcl.nn.graph import GraphBatch
from kegcl.nn.layer import GraphLayer


class GraphAttention(GraphLayer):
    """Over a node's incoming edges and itself, for each head,

        α(s→t) = softmax over s of LeakyReLU(⟨u, W x_s⟩ + ⟨v, W x_t⟩)
        out_t  = Σ_s α(s→t) · W x_s + b

    The heads share `out_width` and are concatenated, or with `average_heads` each has all of it.
    In training, `input_dropout` falls on x, anew for each head, and `dropout` on α and on the W x_s
    that is summed. Without them this equals PyG's GATConv, but only scalars are computed per edge.
    It takes sparse features.

    On a CPU, training runs compiled loops. `compiles_for_scoring` extends that to evaluation.
    """

    def __init__(
        self,
        *,
        in_width: int,
        out_width: int,
        heads: int,
        average_heads: bool = False,
        input_dropout: float = 0.0,
        dropout: float = 0.0,
        compiles_for_scoring: bool = False,
    ) -> None:
        super().__init__()
        if not average_heads and out_width % heads:
            raise ValueError(f"{heads} heads do not divide the width {out_width}")
        self._averages, self._input_dropout, self._dropout = average_heads, input_dropout, dropout
        self._always_compiles = compiles_for_scoring
        head_width = out_width if average_heads else out_width // heads
        self.project = Projection(in_width, head_width, parts=heads)
        bound = math.sqrt(6 / (head_width + 1))
        #: u and v.
        self.end_weight = nn.Parameter(torch.empty(heads, 2, head_width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(out_width))

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        values, ends = self._values_and_ends(x)
        rate = self._dropout if self.training else 0.0
        parts = dropped(values, rate), ends, None, graph, edge_mask
        out = attend(*parts, dropout=rate, may_compile=self.training or self._always_compiles)
        return (out.mean(dim=1) if self._averages else out.flatten(1)) + self.bias

    def attention_weights(
        self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None
    ) -> Tensor:
        """α as [heads, edges + nodes], in the order of `graph.adjacency`."""
        return attention_weights(self._values_and_ends(x)[1], None, graph, edge_mask)

    def _values_and_ends(self, x: Features) -> tuple[Tensor, Tensor]:
        heads, rate = len(self.end_weight), self._input_dropout * self.training
        values = self.project.after_dropout(x, rate) if rate else self.project(x)
        # One plain product, zeros and all, is quicker than a small one for each head.
        ends = values @ torch.block_diag(*self.end_weight).T
        return values.unflatten(1, (heads, -1)), ends.unflatten(1, (heads, 2))
