"""`contrast.pretraining_epochs`: the graph side learns to match contexts, before any label."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from kegcl._runtime.hardware import Device
from kegcl.nn._forms.contrasts import text_contrast
from kegcl.qa._modeling.batches import Examples, QuestionBatch
from kegcl.qa._modeling.model import KegclModel, projection_head, textless_vectors
from kegcl.qa._modeling.reasoner import GraphReasoner
from kegcl.training.loop import TrainingData, fit
from kegcl.training.processes import from_first


class _Matching(nn.Module):
    """The loss is `text_contrast`. Only the graph side learns, and two heads that are not kept."""

    def __init__(self, model: KegclModel, reasoner: GraphReasoner) -> None:
        super().__init__()
        self.reasoner, width = reasoner, model.params.graph.width
        self.of_text = projection_head(model.text.width, width)
        self.of_graph = projection_head(width, width)
        self._temperature = model.params.contrast.temperature
        # As a function, so that the language model is no part of this module.
        self._read = torch.no_grad()(lambda batch: model._centred(model._read(batch)[0]))

    def forward(self, batch: QuestionBatch) -> dict[str, Tensor]:
        assert batch.graphs
        z = self._read(batch)
        with torch.autocast(z.device.type, enabled=False):
            g = self.of_graph(textless_vectors(self.reasoner, z, batch.graphs))
            loss = text_contrast(self.of_text(z), g, temperature=self._temperature)
        # A weight with no gradient would stall distributed training.
        return {"loss": loss + 0 * sum(each.sum() for each in self.parameters())}


def pretrain(
    model: KegclModel,
    data: TrainingData,
    dev: Examples,
    *,
    precision: Callable[[], Any],
    device: Device,
) -> None:
    """It keeps the epoch with the lowest such loss on dev, and has no checkpoint."""
    params, epochs = model.params, model.params.contrast.pretraining_epochs
    if not (epochs and isinstance(model.reasoner, GraphReasoner)):
        return
    matching = _Matching(model.eval(), model.reasoner)

    @torch.no_grad()
    def validate() -> dict[str, float]:
        target = next(matching.parameters()).device
        batches = map(dev.batch, dev.plan(params.train.batch_size, shuffle_seed=None))
        with precision():
            return from_first(
                {"loss": fmean(matching(each.to(target))["loss"].item() for each in batches)}
            )

    fit(
        matching,
        data,
        learning_rates=[(matching, params.graph.learning_rate)],
        validate=validate,
        monitor=None,
        params=params.train.model_copy(update={"epochs": epochs}),
        seed=params.seed,
        device=device,
    )
