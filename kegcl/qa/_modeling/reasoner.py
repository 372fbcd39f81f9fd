"""The graph side of KE-GCL: from a text's vector and its subgraph to a graph vector."""

import torch
from torch import Tensor, nn

from kegcl.knowledge._schema import USUAL_NODE_TYPES, NodeTypes
from kegcl.nn._kernels.segments import group_reduce
from kegcl.nn.augmentation import AdaptiveAugmentation, node_importance
from kegcl.nn.edge_counts import EdgeCounter
from kegcl.nn.encoders import ENCODERS
from kegcl.nn.fusion import AttentiveFusion
from kegcl.nn.graph import GraphBatch
from kegcl.nn.readout import MeanReadout, TypedReadout
from kegcl.params import GraphParams
from kegcl.qa._modeling.batches import SubgraphBatch
from kegcl.qa._modeling.own_encoders import own_encoder

# Cosines are brought near mean 0 and variance 1, so that their differences count from the start.
_USUAL_SIMILARITY, _SIMILARITY_SPREAD = 0.3, 0.2


class GraphReasoner(nn.Module):
    """x_k = Fusion(W₁ vector_k + W₂ [similarities_k; hints_k], z) for a concept, x_0 = MLP(z)
    for the context, and g = Readout(Encoder(x)), over every edge and its inverse.
    With `count_edges`, g also has the edge-counting baseline's vector added to it.

    Shapes: z [pairs, text_width] → a [pairs, width] tensor for each view.
    """

    def __init__(
        self,
        params: GraphParams,
        *,
        text_width: int,
        feature_width: int,
        relation_count: int,
        hint_count: int = 0,
        node_types: NodeTypes = USUAL_NODE_TYPES,
    ) -> None:
        super().__init__()
        width, counts = params.width, _type_counts(node_types, relation_count)
        self.project_vector = nn.Linear(feature_width, width)
        self.project_similarity = nn.Linear(2 + hint_count, width, bias=False)
        self.context = nn.Sequential(
            nn.Linear(text_width, width), nn.GELU(), nn.Linear(width, width)
        )
        # Made either way, so that a seed gives the other layers the same first weights.
        fusion = AttentiveFusion(text_width=text_width, width=width)
        self.fusion = fusion if params.fusion else None
        self.encoder = _encoder(params, counts)
        self.readout = (
            MeanReadout()
            if params.readout == "mean"
            else TypedReadout(width=width, node_type_count=len(node_types.names))
        )
        self.counter = EdgeCounter(width=width, **counts) if params.count_edges else None

    def forward(
        self,
        z: Tensor,
        graphs: SubgraphBatch,
        augmentation: AdaptiveAugmentation | None = None,
        edge_weight: Tensor | None = None,
    ) -> list[Tensor]:
        """The whole graphs' vectors and, with `augmentation`, those of a second view.

        `edge_weight` [edges] scales each edge of the whole graphs: at 0, it is as if absent.
        """
        concept_batch = graphs.batch[: len(graphs.vector_row)]
        concepts = self.project_vector(graphs.vectors).index_select(0, graphs.vector_row)
        similarity = (graphs.similarity - _USUAL_SIMILARITY) / _SIMILARITY_SPREAD
        hints = graphs.hints.view(len(concepts), self.project_similarity.in_features - 2)
        concepts = concepts + self.project_similarity(torch.cat([similarity, hints], dim=1))
        if self.fusion:
            concepts = self.fusion(concepts, z, concept_batch)
        context = self.context(z)
        x = torch.cat([concepts, context])
        graph = graphs.structure()
        views = [self._view(x, graph, edge_weight)]
        if augmentation:
            importance = node_importance(concepts, context, graphs.pagerank, concept_batch)
            # A context node has no PageRank, and is as important as any concept of its graph.
            highest = group_reduce(importance, concept_batch, len(z), "amax")
            node_mask, edge_mask = augmentation.sample(
                torch.cat([importance, highest]),
                graphs.edge_index,
                graphs.batch,
                graph_count=len(z),
                protected=graphs.protected(),
            )
            views.append(self._view(x, graph, edge_mask, node_mask))
        return views

    def _view(
        self,
        x: Tensor,
        graph: GraphBatch,
        edge_weight: Tensor | None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        both_ways = None if edge_weight is None else edge_weight.repeat(2)
        g = self.readout(self.encoder(x, graph, both_ways, node_mask), graph, node_mask)
        return g + self.counter(graph, both_ways) if self.counter else g


class CountingReasoner(nn.Module):
    """The baseline, called as `GraphReasoner` is. It reads neither z nor the concepts' names."""

    def __init__(
        self, params: GraphParams, *, relation_count: int, node_types: NodeTypes = USUAL_NODE_TYPES
    ) -> None:
        super().__init__()
        self.counter = EdgeCounter(width=params.width, **_type_counts(node_types, relation_count))

    def forward(
        self,
        z: Tensor,
        graphs: SubgraphBatch,
        augmentation: None = None,
        edge_weight: Tensor | None = None,
    ) -> list[Tensor]:
        both_ways = None if edge_weight is None else edge_weight.repeat(2)
        return [self.counter(graphs.structure(), both_ways)]


def _encoder(params: GraphParams, type_counts: dict[str, int]) -> nn.Module:
    sizes = params.model_dump(include={"width", "layers", "heads"}) | type_counts
    if params.encoder not in ENCODERS:
        return own_encoder(params.encoder, **sizes)
    options = {"kegcl": {"scatter_edges"}, "rgcn": {"bases", "blocks"}}.get(params.encoder, set())
    return ENCODERS[params.encoder](**sizes, **params.model_dump(include=options))


def _type_counts(node_types: NodeTypes, relation_count: int) -> dict[str, int]:
    return {
        "node_type_count": len(node_types.names),
        "edge_type_count": node_types.edge_type_count(relation_count),
    }
