"""Stacks of graph layers that can take each other's place."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from kegcl.nn._forms.relation_messages import RelationMessages
from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.gat import GraphAttention
from kegcl.nn.gcn import GraphConvolution
from kegcl.nn.graph import GraphBatch, edge_kind_count
from kegcl.nn.layer import GraphLayer
from kegcl.nn.readout import MeanReadout
from kegcl.nn.rgcn import RelationalConvolution
from kegcl.nn.scattering import EdgeScattering
from kegcl.nn.star import StarLayer
from kegcl.nn.transformer import TransformerBlock


class GraphEncoder(nn.Module):
    """New states for the nodes of a batch of graphs. The constructor takes the keywords `width`,
    `layers`, `heads`, `node_type_count` and `edge_type_count`, and may ignore some.

    The masks are true for what to keep. `edge_mask` may hold floats, which scale the edges. A node
    that `node_mask` drops has lost its edges too, and its output is not read, so only an encoder
    that passes messages off the edges needs that mask.

    Shapes: x [nodes, width], edge_mask [edges], node_mask [nodes] → [nodes, width].
    """

    def forward(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        raise NotImplementedError


class _TypeVectors(nn.Embedding):
    """out_k = x_k + T[type of k]."""

    def __init__(self, node_type_count: int, width: int) -> None:
        super().__init__(node_type_count, width)
        nn.init.normal_(self.weight, std=0.5)

    def forward(self, x: Tensor, graph: GraphBatch) -> Tensor:  # type: ignore[override]
        return x + self.weight.index_select(0, graph.node_type)


class ResidualEncoder(GraphEncoder):
    """h⁰ = x + T[node type], and for each layer h ← LayerNorm(h + GELU(Layer(h)))."""

    def __init__(
        self, new_layer: Callable[[], GraphLayer], *, width: int, layers: int, node_type_count: int
    ) -> None:
        super().__init__()
        self.types = _TypeVectors(node_type_count, width)
        self.layers = nn.ModuleList(new_layer() for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))

    def forward(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        return _residual(self.types(x, graph), self.layers, self.norms, graph, edge_mask)


def _residual(
    x: Tensor,
    layers: nn.ModuleList,
    norms: nn.ModuleList,
    graph: GraphBatch,
    edge_mask: Tensor | None,
) -> Tensor:
    for layer, norm in zip(layers, norms, strict=True):
        x = norm(x + gelu(layer(x, graph, edge_mask)))
    return x


class KegclEncoder(GraphEncoder):
    """h⁰ = EdgeScattering(x), or x, and for each layer h ← LayerNorm(h + GELU(Attention(h))).

    With `type_vectors`, x first gets T[node type], as in the other encoders.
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
        type_vectors: bool = False,
        relation_messages: bool = False,
    ) -> None:
        super().__init__()
        kinds = edge_kind_count(node_type_count, edge_type_count)
        # Made either way, so that a seed gives the other layers the same first weights.
        scattering = EdgeScattering(
            width=width, node_type_count=node_type_count, edge_type_count=edge_type_count
        )
        self.scattering = scattering if scatter_edges else None
        layer = RelationMessages if relation_messages else EdgeKindAttention
        self.attention = nn.ModuleList(
            layer(width=width, heads=heads, edge_kind_count=kinds) for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        with torch.random.fork_rng([]):  # likewise
            self.types = _TypeVectors(node_type_count, width) if type_vectors else None

    def forward(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        if self.types:
            x = self.types(x, graph)
        if self.scattering:
            x = self.scattering(x, graph, edge_mask)
        return _residual(x, self.attention, self.norms, graph, edge_mask)


class GcnEncoder(ResidualEncoder):
    """Residual `GraphConvolution` layers. It reads no edge types."""

    def __init__(
        self, *, width: int, layers: int, heads: int, node_type_count: int, edge_type_count: int
    ) -> None:
        super().__init__(
            lambda: GraphConvolution(in_width=width, out_width=width),
            width=width,
            layers=layers,
            node_type_count=node_type_count,
        )


class GatEncoder(ResidualEncoder):
    """Residual `GraphAttention` layers. It reads no edge types."""

    def __init__(
        self, *, width: int, layers: int, heads: int, node_type_count: int, edge_type_count: int
    ) -> None:
        super().__init__(
            lambda: GraphAttention(in_width=width, out_width=width, heads=heads),
            width=width,
            layers=layers,
            node_type_count=node_type_count,
        )


class RgcnEncoder(ResidualEncoder):
    """Residual `RelationalConvolution` layers, with weights for each edge type."""

    def __init__(
        self,
        *,
        width: int,
        layers: int,
        heads: int,
        node_type_count: int,
        edge_type_count: int,
        bases: int | None = None,
        blocks: int | None = None,
    ) -> None:
        super().__init__(
            lambda: RelationalConvolution(
                in_width=width,
                out_width=width,
                edge_type_count=edge_type_count,
                bases=bases,
                blocks=blocks,
            ),
            width=width,
            layers=layers,
            node_type_count=node_type_count,
        )


class TransformerEncoder(GraphEncoder):
    """h⁰ = x + T[node type], and then transformer blocks. It reads no edges."""

    def __init__(
        self, *, width: int, layers: int, heads: int, node_type_count: int, edge_type_count: int
    ) -> None:
        super().__init__()
        self.types = _TypeVectors(node_type_count, width)
        self.layers = nn.ModuleList(
            TransformerBlock(width=width, heads=heads) for _ in range(layers)
        )

    def forward(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        x = self.types(x, graph)
        for layer in self.layers:
            x = layer(x, graph, node_mask)
        return x


class StarEncoder(GraphEncoder):
    """h⁰ = e = x + T[node type], and the relay starts as e's mean. It reads no edge types."""

    def __init__(
        self, *, width: int, layers: int, heads: int, node_type_count: int, edge_type_count: int
    ) -> None:
        super().__init__()
        self.types = _TypeVectors(node_type_count, width)
        self.mean = MeanReadout()
        self.layers = nn.ModuleList(
            StarLayer(width=width, heads=heads, updates_relay=at < layers - 1)
            for at in range(layers)
        )

    def forward(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_mask: Tensor | None = None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        h = e = self.types(x, graph)
        relay = self.mean(e, graph, node_mask)
        for layer in self.layers:
            h, relay = layer(h, e, relay, graph, edge_mask, node_mask)
        return h


ENCODERS: dict[str, type[GraphEncoder]] = {
    "kegcl": KegclEncoder,
    "gcn": GcnEncoder,
    "rgcn": RgcnEncoder,
    "gat": GatEncoder,
    "transformer": TransformerEncoder,
    "star": StarEncoder,
}
