"""SIFT (Wu, Peng and Smith 2021), SIFT-Light, and the language model alone."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from kegcl.nn._kernels.segments import group_sum
from kegcl.nn.cross_attention import CrossGraphAttention
from kegcl.nn.graph import GraphBatch
from kegcl.nn.readout import MaxReadout
from kegcl.nn.rgcn import RelationalConvolution
from kegcl.sift._modeling.batches import TaskBatch
from kegcl.sift.params import GraphSide, LabelerParams
from kegcl.text._backbone import TextEncoder


class _RelationalLayers(nn.ModuleList):
    """For each layer, h ← ReLU(RGCN(h)). Shapes: x [nodes, width] → [nodes, width]."""

    def __init__(self, params: GraphSide, relation_count: int) -> None:
        widths = {"in_width": params.width, "out_width": params.width}
        super().__init__(
            RelationalConvolution(**widths, edge_type_count=2 * relation_count, bases=params.bases)
            for _ in range(params.layers)
        )

    def forward(self, x: Tensor, graph: GraphBatch) -> Tensor:
        for layer in self:
            x = layer(x, graph).relu()
        return x


class SentenceGraphs(nn.Module):
    """h = RGCN(ReLU(W x)), and g = ReLU(W′ max over a graph's h).

    For pairs, h ← RGCN′(CrossGraphAttention(h)) comes between, unless the other graph is empty.

    Shapes: x [nodes, text_width] → [graphs, width].
    """

    def __init__(
        self, params: GraphSide, *, text_width: int, relation_count: int, pairs: bool
    ) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(text_width, params.width), nn.ReLU())
        self.encode = _RelationalLayers(params, relation_count)
        self.attend = CrossGraphAttention(width=params.width) if pairs else None
        self.compose = _RelationalLayers(params, relation_count) if pairs else None
        self.pool = MaxReadout()
        self.output = nn.Sequential(nn.Linear(params.width, params.width), nn.ReLU())

    def forward(self, x: Tensor, graph: GraphBatch) -> Tensor:
        h = self.encode(self.project(x), graph)
        if self.attend and self.compose:
            sizes = group_sum(torch.ones_like(graph.batch), graph.batch, graph.graph_count)
            has_partner = sizes.gather(0, graph.batch ^ 1) > 0
            h = torch.where(has_partner[:, None], self.compose(self.attend(h, graph), graph), h)
        return self.output(self.pool(h, graph))


class SiftModel(nn.Module):
    """With z the language model's pooled vector, and g an example's graph vectors side by side:

        lm              out = W z
        sift, syntax    out = W LayerNorm([z; g])
        light           out = W z, and the loss is (1 − w) · L(W z) + w · L(W′ g)

    L is cross-entropy, or with no classes, squared error. Shapes: → [examples, classes or 1].
    """

    def __init__(
        self,
        lm: Any,
        params: LabelerParams,
        *,
        class_count: int,
        relation_count: int,
        text_count: int,
    ) -> None:
        super().__init__()
        self._params, self._relation_count = params, max(1, relation_count)
        self.text = TextEncoder(lm, pooling=params.lm.pooling)
        with torch.random.fork_rng([]):  # so that adapters change no other first weight
            self.text._limit_training(params.lm.lora_rank, params.lm.frozen_layers)
        self.dropout = nn.Dropout(params.graph.dropout)
        width, outputs = self.text.width, max(1, class_count)
        graph_width = text_count * params.graph.width
        self.classify: nn.Module = nn.Linear(width, outputs)
        if params.predicts_from_graphs:
            width += graph_width
            self.classify = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))
        if params.model == "light":
            self.classify_graphs = nn.Linear(graph_width, outputs)
        if params.formalism:
            self.graphs = SentenceGraphs(
                params.graph,
                text_width=self.text.width,
                relation_count=self._relation_count,
                pairs=text_count == 2,
            )

    def learning_rates(self) -> list[tuple[nn.Module, float]]:
        lm, graph = self._params.lm.learning_rate, self._params.graph.learning_rate
        return [(part, lm if part is self.text else graph) for part in self.children()]

    def predict(self, batch: TaskBatch) -> Tensor:
        z, g = self._vectors(batch, graphs=self._params.predicts_from_graphs)
        return self.classify(self.dropout(torch.cat([z, *g], dim=1))).float()

    def forward(self, batch: TaskBatch) -> dict[str, Tensor]:
        if batch.targets is None:
            raise ValueError("the loss needs a batch with labels")
        if self._params.model != "light":
            return {"loss": task_loss(self.predict(batch), batch.targets)}
        z, (g,) = self._vectors(batch, graphs=True)
        text = task_loss(self.classify(self.dropout(z)).float(), batch.targets)
        graph = task_loss(self.classify_graphs(self.dropout(g)).float(), batch.targets)
        weight = self._params.graph.light_weight
        return {"loss": (1 - weight) * text + weight * graph, "text": text, "graph": graph}

    def _vectors(self, batch: TaskBatch, *, graphs: bool) -> tuple[Tensor, list[Tensor]]:
        states = self.text.states(*batch.pieces.inputs)
        z = self.text.pool(states, batch.pieces.attention_mask)
        if not graphs:
            return z, []
        # Mixed precision is for the language model. Sums over edges need float32.
        with torch.autocast(z.device.type, enabled=False):
            g = self.graphs(batch.pieces.node_states(states), batch.structure(self._relation_count))
        return z, [g.reshape(len(z), -1)]


def task_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    if targets.is_floating_point():
        return mse_loss(outputs[:, 0], targets.float())
    return cross_entropy(outputs, targets)
