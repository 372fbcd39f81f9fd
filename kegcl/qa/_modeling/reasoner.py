"""The graph side of KE-GCL: from a text's vector and its subgraph to a graph vector."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from kegcl.errors import KegclError
from kegcl.knowledge._schema import COSINE_FEATURES, USUAL_NODE_TYPES, NodeTypes
from kegcl.nn._forms.relation_messages import EdgeTypeVectors
from kegcl.nn._forms.token_attention import TokenAttention
from kegcl.nn._kernels.segments import group_reduce
from kegcl.nn._relation_words import LEARNT_RELATIONS, RelationMixture
from kegcl.nn.augmentation import AdaptiveAugmentation, node_importance
from kegcl.nn.edge_counts import EdgeCounter
from kegcl.nn.encoders import ENCODERS
from kegcl.nn.fusion import AttentiveFusion
from kegcl.nn.graph import GraphBatch
from kegcl.nn.readout import MeanReadout, TypedReadout
from kegcl.params import GraphParams
from kegcl.qa._data.subgraphs import NodeType
from kegcl.qa._modeling.batches import SubgraphBatch
from kegcl.qa._modeling.own_encoders import own_encoder
from kegcl.text._layouts import TokenStates

# MiniLM's, for a model that has measured none.
_USUAL_SIMILARITY, _SIMILARITY_SPREAD = 0.3, 0.2


class GraphReasoner(nn.Module):
    """x_k = Fusion(W₁ vector_k + W₂ [similarities_k; hints_k], z) for a concept, x_0 = MLP(z)
    for the context, and g = Readout(Encoder(x)), over every edge and its inverse.
    Each number is first standardised, so that small differences between cosines count at once.
    With `count_edges`, g also has the edge-counting baseline's vector added to it, and with
    `token_attention` what the tokens make of the nodes.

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
        width, counts = params.width, _type_counts(params, node_types, relation_count)
        self.project_vector = nn.Linear(feature_width, width)
        self.project_similarity = nn.Linear(2 + hint_count, width, bias=False)
        self._centre = nn.Buffer(torch.tensor([_USUAL_SIMILARITY] * 2 + [0.0] * hint_count))
        self._spread = nn.Buffer(torch.tensor([_SIMILARITY_SPREAD] * 2 + [1.0] * hint_count))
        self._usual_scales = {"_centre": self._centre.clone(), "_spread": self._spread.clone()}
        self.register_load_state_dict_pre_hook(_supply_scales)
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
        self._mixture = _mixture(params, node_types, feature_width)
        self._attention, self._edge_types = None, None
        with torch.random.fork_rng([]):  # so that these change no other first weight
            if params.token_attention:
                sizes = {"text_width": text_width, "width": width, "heads": params.heads}
                self._attention = TokenAttention(**sizes)
            if params.relation_messages:
                self._edge_types = EdgeTypeVectors(
                    name_width=feature_width, width=width, context_types=len(node_types.anchors)
                )

    def _measure_scales(self, graphs: SubgraphBatch, features: Sequence[str]) -> None:
        """Take the mean and spread of each feature that depends on the sentence encoder."""
        numbers = self._numbers(graphs).double()
        for at, name in enumerate(features):
            # A single value has no spread, and rounding errors must not be blown up.
            if name in COSINE_FEATURES and len(numbers) > 1 and numbers[:, at].std() > 1e-4:
                self._spread[at], self._centre[at] = torch.std_mean(numbers[:, at])

    def _numbers(self, graphs: SubgraphBatch) -> Tensor:
        hints = graphs.hints.view(len(graphs.similarity), len(self._centre) - 2)
        return torch.cat([graphs.similarity, hints], dim=1)

    def forward(
        self,
        z: Tensor,
        graphs: SubgraphBatch,
        augmentation: AdaptiveAugmentation | None = None,
        edge_weight: Tensor | None = None,
        *,
        _tokens: TokenStates | None = None,
        _keep_question: bool = True,
    ) -> list[Tensor]:
        """The whole graphs' vectors and, with `augmentation`, those of a second view.

        `edge_weight` [edges] scales each edge of the whole graphs: at 0, it is as if absent.
        """
        concept_batch = graphs.batch[: len(graphs.vector_row)]
        concepts = self.project_vector(graphs.vectors).index_select(0, graphs.vector_row)
        numbers = (self._numbers(graphs) - self._centre) / self._spread
        concepts = concepts + self.project_similarity(numbers)
        if self.fusion:
            concepts = self.fusion(concepts, z, concept_batch)
        context = self.context(z)
        x = torch.cat([concepts, context])
        graph = _structure(graphs, self._mixture)
        if self._edge_types:
            graph = replace(graph, _type_vectors=self._edge_types(_relation_vectors(graphs)))
        read = None
        if self._attention and _tokens:
            t = self._attention.project(_tokens.states).index_select(0, _tokens.row)
            x = self._attention.inform_nodes(x, graph, *(read := (t, _tokens.visible)))
        views = [self._view(x, graph, read, edge_weight)]
        if augmentation:
            importance = node_importance(concepts, context, graphs.pagerank, concept_batch)
            # A context node has no PageRank, and is as important as any concept of its graph.
            highest = group_reduce(importance, concept_batch, len(z), "amax")
            may_go = (graphs.node_type == NodeType.QUESTION) & (not _keep_question)
            node_mask, edge_mask = augmentation.sample(
                torch.cat([importance, highest]),
                graphs.edge_index,
                graphs.batch,
                graph_count=len(z),
                protected=graphs.protected() & ~may_go,
            )
            views.append(self._view(x, graph, read, edge_mask, node_mask))
        return views

    def _view(
        self,
        x: Tensor,
        graph: GraphBatch,
        read: tuple[Tensor, Tensor] | None,
        edge_weight: Tensor | None,
        node_mask: Tensor | None = None,
    ) -> Tensor:
        both_ways = None if edge_weight is None else edge_weight.repeat(2)
        g = self.readout(h := self.encoder(x, graph, both_ways, node_mask), graph, node_mask)
        if self._attention and read:
            g = g + self._attention.inform_tokens(h, graph, *read, node_mask)
        return g + self.counter(graph, both_ways) if self.counter else g


class CountingReasoner(nn.Module):
    """The baseline, called as `GraphReasoner` is. It reads neither z nor the concepts' names."""

    def __init__(
        self,
        params: GraphParams,
        *,
        relation_count: int,
        node_types: NodeTypes = USUAL_NODE_TYPES,
        feature_width: int = 0,
    ) -> None:
        super().__init__()
        self.counter = EdgeCounter(
            width=params.width, **_type_counts(params, node_types, relation_count)
        )
        self._mixture = _mixture(params, node_types, feature_width)

    def forward(
        self,
        z: Tensor,
        graphs: SubgraphBatch,
        augmentation: None = None,
        edge_weight: Tensor | None = None,
        **_: Any,
    ) -> list[Tensor]:
        both_ways = None if edge_weight is None else edge_weight.repeat(2)
        return [self.counter(_structure(graphs, self._mixture), both_ways)]


def _supply_scales(reasoner: Any, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Weights that were stored without scales were trained under the usual ones."""
    for name, usual in reasoner._usual_scales.items():
        state.setdefault(prefix + name, usual)


def _encoder(params: GraphParams, type_counts: dict[str, int]) -> nn.Module:
    sizes = params.model_dump(include={"width", "layers", "heads"}) | type_counts
    if params.encoder not in ENCODERS:
        return own_encoder(params.encoder, **sizes)
    forms = {"scatter_edges", "type_vectors", "relation_messages"}
    options = {"kegcl": forms, "rgcn": {"bases", "blocks"}}.get(params.encoder, set())
    return ENCODERS[params.encoder](**sizes, **params.model_dump(include=options))


def _mixture(params: GraphParams, node_types: NodeTypes, width: int) -> RelationMixture | None:
    if params.relations == "fixed":
        return None
    return RelationMixture(width, context_types=len(node_types.anchors))


def _structure(graphs: SubgraphBatch, mixture: RelationMixture | None) -> GraphBatch:
    graph = graphs.structure()
    return replace(graph, _type_mixture=mixture(_relation_vectors(graphs))) if mixture else graph


def _relation_vectors(graphs: SubgraphBatch) -> Tensor:
    if graphs.relation_vectors is None:
        raise KegclError(
            "graph.relations, graph.relation_messages: the subgraphs are older than `words`; run "
            "`kegcl init --upgrade .` and `dvc repro`"
        )
    return graphs.relation_vectors


def _type_counts(params: GraphParams, node_types: NodeTypes, relations: int) -> dict[str, int]:
    relation_count = relations if params.relations == "fixed" else LEARNT_RELATIONS
    return {
        "node_type_count": len(node_types.names),
        "edge_type_count": node_types.edge_type_count(relation_count),
    }
