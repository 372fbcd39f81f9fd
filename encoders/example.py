"""An encoder of your own: `dvc exp run -S graph.encoder=encoders.example.MeanEncoder`.

Editing a file in this folder reruns training.
"""

from torch import Tensor, nn
from torch_geometric.nn import GraphConv

from kegcl.nn import GraphBatch, GraphEncoder


class MeanEncoder(GraphEncoder):
    """For each layer, h_t ← LayerNorm(W₁ h_t + W₂ · the mean of t's neighbours)."""

    def __init__(
        self, *, width: int, layers: int, heads: int, node_type_count: int, edge_type_count: int
    ) -> None:
        super().__init__()
        self.types = nn.Embedding(node_type_count, width)
        self.layers = nn.ModuleList(GraphConv(width, width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))

    def forward(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        target = graph.edge_index[1]
        weight = x.new_ones(len(target)) if edge_mask is None else edge_mask.to(x.dtype)
        degree = x.new_zeros(len(x)).index_add(0, target, weight.detach()).clamp(min=1)
        x = x + self.types(graph.node_type)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            x = norm(layer(x, graph.edge_index, weight / degree[target]))
        return x
