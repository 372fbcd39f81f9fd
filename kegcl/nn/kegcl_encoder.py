"""KE-GCL's graph encoder: scatter edges, then aggregate nodes."""

from torch import Tensor, nn
from torch.nn.functional import gelu

from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.graph import GraphBatch, edge_kind_count
from kegcl.nn.scattering import EdgeScattering


class KegclEncoder(nn.Module):
    """h⁰ = EdgeScattering(x), or x, and for each layer h ← LayerNorm(h + GELU(Attention(h))).

    Shapes: x [nodes, width], edge_mask [edges], true for edges to keep → [nodes, width].
    """

    def __init__(
        self,
        *,
        width: int,
        layers: int,
        heads: int,
        node_type_count: int,
        edge_type_count: int,
        scatter_edges: bool = True,
    ) -> None:
        super().__init__()
        kinds = edge_kind_count(node_type_count, edge_type_count)
        # Made either way, so that a seed gives the other layers the same first weights.
        scattering = EdgeScattering(
            width=width, node_type_count=node_type_count, edge_type_count=edge_type_count
        )
        self.scattering = scattering if scatter_edges else None
        self.attention = nn.ModuleList(
            EdgeKindAttention(width=width, heads=heads, edge_kind_count=kinds)
            for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))

    def forward(self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        if self.scattering:
            x = self.scattering(x, graph, edge_mask)
        for attention, norm in zip(self.attention, self.norms, strict=True):
            x = norm(x + gelu(attention(x, graph, edge_mask)))
        return x
