"""The graph convolution of Kipf and Welling (2017), and the forms that their paper compares.

S = D^-½ A D^-½ throughout. Each layer projects first, so that messages have the output's width.
None has a bias, and all take sparse features.
"""

from torch import Tensor

from kegcl.nn._kernels.features import Features, Projection
from kegcl.nn._kernels.propagation import normalized_adjacency
from kegcl.nn.graph import GraphBatch
from kegcl.nn.layer import GraphLayer


class NoPropagation(GraphLayer):
    """X Θ: a layer of an MLP, which ignores the edges."""

    def __init__(self, *, in_width: int, out_width: int) -> None:
        super().__init__()
        self.project = Projection(in_width, out_width)

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        return self.project(x)


class GraphConvolution(NoPropagation):
    """D̃^-½ Ã D̃^-½ X Θ, where Ã = A + I and D̃ is its degree matrix."""

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        h = self.project(x)
        return normalized_adjacency(graph, edge_mask, self_loops=1, dtype=h.dtype)(h)


class FirstOrderTerm(NoPropagation):
    """S X Θ, in which a node does not see itself."""

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        h = self.project(x)
        return normalized_adjacency(graph, edge_mask, self_loops=0, dtype=h.dtype)(h)


class SingleParameterConvolution(NoPropagation):
    """(I + S) X Θ."""

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        h = self.project(x)
        return h + normalized_adjacency(graph, edge_mask, self_loops=0, dtype=h.dtype)(h)


class FirstOrderConvolution(GraphLayer):
    """X Θ₀ + S X Θ₁."""

    def __init__(self, *, in_width: int, out_width: int) -> None:
        super().__init__()
        self.project = Projection(in_width, out_width, parts=2)

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        own, sent = self.project(x).chunk(2, dim=1)
        return own + normalized_adjacency(graph, edge_mask, self_loops=0, dtype=own.dtype)(sent)


class ChebyshevConvolution(GraphLayer):
    """Σ_{k ≤ order} T_k(L̃) X Θ_k, where L̃ = −S: the Laplacian's spectrum is taken to end at 2.

    This equals PyG's ChebConv with K = order + 1, which sends messages of the input's width.
    """

    def __init__(self, *, in_width: int, out_width: int, order: int) -> None:
        super().__init__()
        if order < 1:
            raise ValueError(f"order must be at least 1, got {order}")
        self.order = order
        self.project = Projection(in_width, out_width, parts=order + 1)

    def forward(self, x: Features, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        first, *middle, last = self.project(x).chunk(self.order + 1, dim=1)
        s = normalized_adjacency(graph, edge_mask, self_loops=0, dtype=first.dtype)
        # Clenshaw's recurrence, b_k = X Θ_k + 2 L̃ b_{k+1} − b_{k+2}, takes one product a degree.
        near, far = last, last.new_zeros(())
        for term in reversed(middle):
            near, far = term - 2 * s(near) - far, near
        return first - s(near) - far
