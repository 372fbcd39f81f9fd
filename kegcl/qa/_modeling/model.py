"""The KE-GCL model."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn

from kegcl.errors import KegclError
from kegcl.knowledge._schema import HINTS, SIMILARITIES, GraphSchema
from kegcl.nn._centering import Centering, less_group_means
from kegcl.nn._forms.contrasts import removal_contrast, right_contrast, text_contrast
from kegcl.nn._kernels.gathering import gather_rows
from kegcl.nn._kernels.segments import group_cross_entropy, group_sum
from kegcl.nn.augmentation import AdaptiveAugmentation
from kegcl.nn.contrastive import contrastive_loss
from kegcl.nn.scorer import GatedScorer
from kegcl.params import ModelParams
from kegcl.qa._modeling.batches import QuestionBatch, SubgraphBatch
from kegcl.qa._modeling.reasoner import CountingReasoner, GraphReasoner
from kegcl.text._backbone import TextEncoder
from kegcl.text._layouts import Layout, Tokens, TokenStates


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
            self.projection = projection_head(width, width)
            form = params.contrast.form if params.lambda_ else None
            self.projection.requires_grad_(form not in (None, "connecting"))
            if form == "text":
                with torch.random.fork_rng([]):
                    self._text_projection = projection_head(self.text.width, width)
        self.scorer = GatedScorer(
            width=self.text.width + (width if self.reasoner else 0),
            hidden_width=params.scorer.width,
            dropout=params.scorer.dropout,
        )
        #: What every score is divided by. It is 1 until training has ended.
        self._temperature = nn.Buffer(torch.ones(())) if params.scorer.calibrated else None

    def learning_rates(self) -> list[tuple[nn.Module, float]]:
        """The pretrained part learns at its own rate, and all new parts at the graph side's."""
        lm, graph = self.params.lm.learning_rate, self.params.graph.learning_rate
        return [(part, lm if part is self.text else graph) for part in self.children()]

    def score(self, batch: QuestionBatch) -> Tensor:
        """[pairs]. A softmax over a question's scores gives its choices' probabilities."""
        z, states = self._read(batch)
        return self._score(z, batch.graphs, states)

    def score_encoded(self, z: Tensor, graphs: SubgraphBatch, edge_weight: Tensor) -> Tensor:
        """[pairs], from `self.text`'s vectors and with each edge scaled by its weight."""
        if self._attends_to_tokens:
            raise KegclError("graph.token_attention: this model needs the tokens, not z alone")
        return self._score(z, graphs, None, edge_weight)

    def forward(self, batch: QuestionBatch) -> dict[str, Tensor]:
        """The batch's mean losses."""
        if batch.correct is None or batch.wrong is None:
            raise ValueError("the loss needs a batch with answers")
        params, (z, states) = self.params, self._read(batch)
        contrasts = (
            self.training and isinstance(self.reasoner, GraphReasoner) and params.lambda_ > 0
        )
        with torch.autocast(z.device.type, enabled=False):
            z = self._centred(z)
            outputs = (
                self._contrasted(z, states, cast(SubgraphBatch, batch.graphs))
                if contrasts
                else [self._reason(z, batch.graphs, states)[0]]
            )
            if batch.pairs_by_process:
                outputs = [gather_rows(each, batch.pairs_by_process) for each in outputs]
            answer_loss = group_cross_entropy(outputs[0], batch.question, batch.correct).mean()
            contrast = (
                self._contrast(outputs, batch.question, batch.correct, batch.wrong)
                if contrasts
                else torch.zeros_like(answer_loss)
            )
        loss = answer_loss + params.lambda_ * contrast
        return {"loss": loss, "cross_entropy": answer_loss, "contrastive": contrast}

    def _contrasted(
        self, z: Tensor, states: TokenStates | None, graphs: SubgraphBatch
    ) -> list[Tensor]:
        """The scores, and the two things that `contrast.form` needs. Each has a row a pair."""
        if (form := self.params.contrast.form) in ("views", "right"):
            rates = self.params.augment.model_dump(exclude={"keep_question"})
            scores, views = self._reason(z, graphs, states, None, AdaptiveAugmentation(**rates))
            return [scores, *map(self.projection, views)]
        scores, _ = self._reason(z, graphs, states)
        if form == "text":
            graph = textless_vectors(cast(GraphReasoner, self.reasoner), z, graphs)
            return [scores, self._text_projection(z), self.projection(graph)]
        gone = graphs._connecting()
        removed = group_sum(gone.to(z.dtype), graphs.batch[graphs.edge_index[0]], len(z))
        return [scores, self._reason(z, graphs, states, ~gone)[0], removed.clamp(max=1)]

    def _contrast(
        self, outputs: list[Tensor], question: Tensor, correct: Tensor, wrong: Tensor
    ) -> Tensor:
        params, (scores, first, second) = self.params.contrast, outputs
        if params.form == "text":
            return text_contrast(first, second, temperature=params.temperature)
        if params.form == "connecting":
            return removal_contrast(scores, first, second, correct=correct)
        return (right_contrast if params.form == "right" else contrastive_loss)(
            first,
            second,
            question=question,
            correct=correct,
            wrong=wrong,
            hard_negative_weight=params.hard_negative_weight,
            temperature=params.temperature,
        )

    @property
    def _attends_to_tokens(self) -> bool:
        return self.params.graph.token_attention and isinstance(self.reasoner, GraphReasoner)

    def _read(self, batch: QuestionBatch) -> tuple[Tensor, TokenStates | None]:
        """z, as [pairs, text_width], and its tokens' states if the graph side attends to them."""
        if batch.text_vectors is None:
            return self._read_tokens(batch.layout, batch)
        return self._within_question(batch.text_vectors, batch.layout, batch), None

    def _read_tokens(self, layout: Layout, tokens: Tokens) -> tuple[Tensor, TokenStates | None]:
        z, states = (
            layout.choice_states(self.text, tokens)
            if self._attends_to_tokens
            else (layout.choice_vectors(self.text, tokens), None)
        )
        return self._within_question(z, layout, tokens), states

    def _within_question(self, z: Tensor, layout: Layout, tokens: Tokens) -> Tensor:
        """Where choices depend on each other anyway, centring starts from their own mean."""
        if not (self._centering and layout.couples_choices and tokens.packing):
            return z
        rows, width = tokens.packing.owner.shape
        return less_group_means(z, tokens.packing.places[:, 0] // width, rows)

    def _centred(self, z: Tensor) -> Tensor:
        return self._centering(z) if self._centering else z

    def _score(
        self,
        z: Tensor,
        graphs: SubgraphBatch | None,
        states: TokenStates | None,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        # Mixed precision is for the language model. Sums over many edges need float32.
        with torch.autocast(z.device.type, enabled=False):
            return self._reason(self._centred(z), graphs, states, edge_weight)[0]

    def _reason(
        self,
        z: Tensor,
        graphs: SubgraphBatch | None,
        states: TokenStates | None,
        edge_weight: Tensor | None = None,
        augmentation: AdaptiveAugmentation | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Every score is made here, from a centred z. The views are the graph vectors behind it."""
        # Only where they count, since a subclass's `forward` may not take them.
        views, more = [], dict[str, Any]({"_tokens": states} if states else {})
        more |= {} if self.params.augment.keep_question else {"_keep_question": False}
        if self.reasoner:
            views = self.reasoner(z, graphs, augmentation, edge_weight, **more)
        scores = self.scorer(torch.cat([z, *views[:1]], dim=1))
        return scores if self._temperature is None else scores / self._temperature, views


def projection_head(in_width: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(in_width, width), nn.GELU(), nn.Linear(width, width))


def textless_vectors(reasoner: GraphReasoner, z: Tensor, graphs: SubgraphBatch) -> Tensor:
    """g without z, which would otherwise give its own text away through the context node."""
    return reasoner(torch.zeros_like(z), graphs)[0]


def _text_encoder(lm: Any, params: ModelParams) -> TextEncoder:
    encoder = TextEncoder(lm, pooling=params.lm.pooling)
    if params.lm.frozen:
        encoder.freeze()
        return encoder
    encoder._limit_training(params.lm.lora_rank, params.lm.frozen_layers)
    if params.lm.gradient_checkpointing:
        try:
            encoder.recompute_activations()
        except ValueError as error:
            raise KegclError(f"lm.gradient_checkpointing: {error}") from None
    return encoder
