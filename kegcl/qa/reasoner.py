"""The graph side of KE-GCL: from a text's vector and its subgraph to a graph vector."""

import torch
from torch import Tensor, nn

from kegcl.nn.augmentation import AdaptiveAugmentation, node_importance
from kegcl.nn.fusion import AttentiveFusion
from kegcl.nn.kegcl_encoder import KegclEncoder
from kegcl.nn.readout import MeanReadout
from kegcl.nn.segments import group_reduce
from kegcl.params import GraphParams
from kegcl.qa.batches import SubgraphBatch, edge_type_count
from kegcl.qa.subgraphs import NodeType

# Cosines are brought near mean 0 and variance 1, so that their differences count from the start.
_USUAL_SIMILARITY, _SIMILARITY_SPREAD = 0.3, 0.2


class GraphReasoner(nn.Module):
    """x_k = Fusion(W₁ vector_k + W₂ similarities_k, z) for a concept, x_0 = MLP(z) for the context,
    and g = Readout(Encoder(x)), over every edge and its inverse.

    Shapes: z [pairs, text_width] → a [pairs, width] tensor for each view.
    """

    def __init__(
        self, params: GraphParams, *, text_width: int, feature_width: int, relation_count: int
    ) -> None:
        super().__init__()
        width = params.width
        self.project_vector = nn.Linear(feature_width, width)
        self.project_similarity = nn.Linear(2, width, bias=False)
        self.context = nn.Sequential(
            nn.Linear(text_width, width), nn.GELU(), nn.Linear(width, width)
        )
        self.fusion = AttentiveFusion(text_width=text_width, width=width)
        self.encoder = KegclEncoder(
            width=width,
            layers=params.layers,
            heads=params.heads,
            node_type_count=len(NodeType),
            edge_type_count=edge_type_count(relation_count),
        )
        self.readout = MeanReadout()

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
        concepts = concepts + self.project_similarity(
            (graphs.similarity - _USUAL_SIMILARITY) / _SIMILARITY_SPREAD
        )
        concepts, context = self.fusion(concepts, z, concept_batch), self.context(z)
        x = torch.cat([concepts, context])
        graph = graphs.structure()
        both_ways = None if edge_weight is None else edge_weight.repeat(2)
        views = [self.readout(self.encoder(x, graph, both_ways), graph)]
        if augmentation:
            importance = node_importance(concepts, context, graphs.pagerank, concept_batch)
            # A context node has no PageRank, and is as important as any concept of its graph.
            highest = group_reduce(importance, concept_batch, len(z), "amax")
            node_mask, edge_mask = augmentation.sample(
                torch.cat([importance, highest]),
                graphs.edge_index,
                graphs.batch,
                graph_count=len(z),
                protected=graphs.node_type != NodeType.BRIDGE,
            )
            views.append(
                self.readout(self.encoder(x, graph, edge_mask.repeat(2)), graph, node_mask)
            )
        return views
