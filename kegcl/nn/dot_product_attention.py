"""The transformer's attention, along given edges."""

from torch import Tensor, nn

from kegcl.nn._kernels.segments import group_exp, group_sum
from kegcl.nn._kernels.sparse import Adjacency, edge_dot, weighted_sum


class DotProductAttention(nn.Module):
    """out_t = W_O [Σ_s softmax_s(⟨W_Q x_t, W_K y_s⟩ / √d) · W_V y_s for each head].

    s runs over the edges into t, each term of the softmax scaled by its `weight`. Every target
    needs an edge of weight above 0. On a complete graph this is `CompleteGraphAttention`.

    Shapes: x [targets, width], y [sources, width], weight [edges] → [targets, width].
    """

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self._heads = heads
        self.query = nn.Linear(width, width)
        # A key's bias would shift all of a softmax's logits alike, and so learn nothing.
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, y: Tensor, edges: Adjacency, weight: Tensor) -> Tensor:
        query, key, value = (
            each.unflatten(1, (self._heads, -1)).transpose(0, 1)
            for each in (self.query(x), self.key(y), self.value(y))
        )
        logits = edge_dot(query * query.size(2) ** -0.5, key, edges) + weight.log()
        numerators = group_exp(logits, edges.target, len(x))
        totals = group_sum(numerators, edges.target, len(x))
        attended = weighted_sum(value, numerators, edges) / totals.unsqueeze(2)
        return self.output(attended.transpose(0, 1).flatten(1))
