"""The KE-GCL model."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from kegcl.errors import KegclError
from kegcl.knowledge._schema import HINTS, SIMILARITIES, GraphSchema
from kegcl.nn._centering import Centering, less_group_means
from kegcl.nn._kernels.gathering import gather_rows
from kegcl.nn._kernels.segments import group_cross_entropy
from kegcl.nn.augmentation import AdaptiveAugmentation
from kegcl.nn.contrastive import contrastive_loss
from kegcl.nn.scorer import GatedScorer
from kegcl.params import ModelParams
from kegcl.qa._modeling.batches import QuestionBatch, SubgraphBatch
from kegcl.qa._modeling.reasoner import CountingReasoner, GraphReasoner
from kegcl.text._backbone import TextEncoder
from kegcl.text._layouts import Layout, Tokens


class KegclModel(nn.Module):
    """A choice's score is GatedScorer([z; g]), and the loss is L_CE + λ · L_CL.

    z is the language model's vector of the context and g the graph side's. The baselines have
    no contrastive loss, and with `graph.encoder: none` there is no g. The constructor takes the
    graph's relations and the width of its concept vectors, which that model ignores. A `schema`
    takes the place of both.
    """

    def __init__(
        self,
        lm: Any,
        params: ModelParams,
        *,
        relations: Sequence[str],
        feature_width: int,
        schema: GraphSchema | None = None,
    ) -> None:
        super().__init__()
        self.params = params
        self.schema = schema = schema or GraphSchema(
            relations=tuple(relations),
            vector_width=feature_width,
            features=SIMILARITIES + HINTS * params.retrieve.hints,
        )
        self.relations, self.feature_width = list(schema.relations), schema.vector_width
        kinds: dict[str, Any] = {
            "relation_count": len(self.relations),
            "node_types": schema.node_types,
        }
        self.text = _text_encoder(lm, params)
        self._centering = Centering(self.text.width) if params.lm.centered else None
        width = params.graph.width
        self.reasoner: GraphReasoner | CountingReasoner | None = None
        if params.graph.encoder == "edge_count":
            self.reasoner = CountingReasoner(
                params.graph, feature_width=schema.vector_width, **kinds
            )
        elif params.graph.encoder != "none":
            self.reasoner = GraphReasoner(
                params.graph,
                text_width=self.text.width,
                feature_width=schema.vector_width,
                hint_count=len(schema.features) - len(SIMILARITIES),
                **kinds,
            )
            # Made even where λ = 0, so that a seed gives the same first weights for every λ.
            self.projection = nn.Sequential(
                nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            ).requires_grad_(params.lambda_ > 0)
        self.scorer = GatedScorer(
            width=self.text.width + (width if self.reasoner else 0),
            hidden_width=params.scorer.width,
            dropout=params.scorer.dropout,
        )

    def learning_rates(self) -> list[tuple[nn.Module, float]]:
        """The pretrained part learns at its own rate, and all new parts at the graph side's."""
        lm, graph = self.params.lm.learning_rate, self.params.graph.learning_rate
        return [(part, lm if part is self.text else graph) for part in self.children()]

    def score(self, batch: QuestionBatch) -> Tensor:
        """[pairs]. A softmax over a question's scores gives its choices' probabilities."""
        return self._score(self._read(batch), batch.graphs)[0]

    def score_encoded(self, z: Tensor, graphs: SubgraphBatch, edge_weight: Tensor) -> Tensor:
        """[pairs], from `self.text`'s vectors and with each edge scaled by its weight."""
        return self._score(z, graphs, edge_weight=edge_weight)[0]

    def forward(self, batch: QuestionBatch) -> dict[str, Tensor]:
        """The batch's mean losses."""
        if batch.correct is None or batch.wrong is None:
            raise ValueError("the loss needs a batch with answers")
        params = self.params
        contrasts = (
            self.training and isinstance(self.reasoner, GraphReasoner) and params.lambda_ > 0
        )
        augmentation = AdaptiveAugmentation(**params.augment.model_dump()) if contrasts else None
        scores, views = self._score(self._read(batch), batch.graphs, augmentation)
        with torch.autocast(scores.device.type, enabled=False):
            outputs = [scores, *(map(self.projection, views) if contrasts else [])]
            if batch.pairs_by_process:
                outputs = [gather_rows(each, batch.pairs_by_process) for each in outputs]
            scores, *projected = outputs
            answer_loss = group_cross_entropy(scores, batch.question, batch.correct).mean()
            contrast = torch.zeros_like(answer_loss)
            if contrasts:
                contrast = contrastive_loss(
                    *projected,
                    question=batch.question,
                    correct=batch.correct,
                    wrong=batch.wrong,
                    hard_negative_weight=params.contrast.hard_negative_weight,
                    temperature=params.contrast.temperature,
                )
        loss = answer_loss + params.lambda_ * contrast
        return {"loss": loss, "cross_entropy": answer_loss, "contrastive": contrast}

    def _read(self, batch: QuestionBatch) -> Tensor:
        """z, as [pairs, text_width]."""
        z = batch.text_vectors
        z = batch.layout.choice_vectors(self.text, batch) if z is None else z
        return self._within_question(z, batch.layout, batch)

    def _within_question(self, z: Tensor, layout: Layout, tokens: Tokens) -> Tensor:
        """Where choices depend on each other anyway, centring starts from their own mean."""
        if not (self._centering and layout.couples_choices and tokens.packing):
            return z
        rows, width = tokens.packing.owner.shape
        return less_group_means(z, tokens.packing.places[:, 0] // width, rows)

    def _score(
        self,
        z: Tensor,
        graphs: SubgraphBatch | None,
        augmentation: AdaptiveAugmentation | None = None,
        edge_weight: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Every score is made here. The views are the graph vectors behind it."""
        # Mixed precision is for the language model. Sums over many edges need float32.
        with torch.autocast(z.device.type, enabled=False):
            z = self._centering(z) if self._centering else z
            views = self.reasoner(z, graphs, augmentation, edge_weight) if self.reasoner else []
            return self.scorer(torch.cat([z, *views[:1]], dim=1)), views


def _text_encoder(lm: Any, params: ModelParams) -> TextEncoder:
    encoder = TextEncoder(lm, pooling=params.lm.pooling)
    if params.lm.frozen:
        encoder.freeze()
        return encoder
    try:
        if params.lm.lora_rank:
            key = "lm.lora_rank"
            encoder._adapt(params.lm.lora_rank, frozen_layers=params.lm.frozen_layers)
        elif params.lm.frozen_layers:
            key = "lm.frozen_layers"
            encoder.freeze_lowest(params.lm.frozen_layers)
        if params.lm.gradient_checkpointing:
            key = "lm.gradient_checkpointing"
            encoder.recompute_activations()
    except ValueError as error:
        raise KegclError(f"{key}: {error}") from None
    return encoder
