"""A model for one task: training it, labelling texts with it, and storing it."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch

from kegcl._runtime.hardware import best_device, uses_bfloat16
from kegcl._runtime.messages import progress
from kegcl.errors import KegclError
from kegcl.sift._data.tasks import Example, Task
from kegcl.sift._graphs.parses import Parse
from kegcl.sift._headers import LabelerHeader
from kegcl.sift._modeling.batches import TaskData
from kegcl.sift._modeling.metrics import METRICS
from kegcl.sift._modeling.model import SiftModel, task_loss
from kegcl.sift._stored import Stored
from kegcl.sift.params import LabelerParams
from kegcl.text._families import is_decoder, require_pooling
from kegcl.text._pretrained import load_encoder, load_tokenizer, token_limit
from kegcl.training.checkpoints import Checkpoints
from kegcl.training.history import History
from kegcl.training.loop import fit


class Labeler(Stored):
    _header_kind = LabelerHeader
    header: LabelerHeader
    model: SiftModel

    def __init__(self, header: LabelerHeader, lm: Any, tokenizer: Any) -> None:
        super().__init__(header, lm, tokenizer)
        self.model = SiftModel(
            lm,
            header.params,
            class_count=len(header.classes),
            relation_count=len(header.relations),
            text_count=header.text_count,
        )

    @classmethod
    def new(cls, task: Task, parses: Mapping[str, Parse], params: LabelerParams) -> Self:
        """Untrained, with new weights drawn from `params.seed`."""
        name, train = params.lm.name, task.split("train")
        if params.lm.max_tokens > (limit := token_limit(name, parameter="lm.name")):
            raise KegclError(f"lm.max_tokens: {name} takes {limit} tokens at most")
        texts = [text for each in train for text in each.texts] if params.formalism else []
        values = np.array([0.0] if task.classes else [each.label for each in train], float)
        torch.manual_seed(params.seed)
        lm = load_encoder(name, parameter="lm.name", dropout=params.lm.dropout)
        require_pooling(lm.config, name, params.lm.pooling, others="last or mean")
        header = LabelerHeader(
            params=LabelerParams(
                **{key: getattr(params, key) for key in LabelerParams.model_fields}
            ),
            classes=task.classes,
            metrics=task.metrics,
            relations=sorted({arc.label for text in texts for arc in parses[text].arcs}),
            text_count=task.text_count,
            scale=(values.mean(), values.std() or 1.0),
            lines=is_decoder(lm.config),
        )
        return cls(header, lm, load_tokenizer(name, parameter="lm.name"))

    def train(
        self, task: Task, parses: Mapping[str, Parse], checkpoints: Checkpoints | None = None
    ) -> History:
        """Keep the epoch with the best dev score. Test examples play no part."""
        params, train, dev = self.header.params, task.split("train"), task.split("dev")
        dev_data = self.data(dev, parses)
        if params.lm.lora_rank and uses_bfloat16(params.train.precision, device := best_device()):
            self.model.text._arrange_for_bfloat16(device, adapted=True, packed=False)
        return fit(
            self.model,
            self.data(train, parses, to_train=True),
            learning_rates=self.model.learning_rates(),
            validate=lambda: self.scores(dev, self.outputs(dev_data)),
            monitor=self.header.metrics[0],
            params=params.train,
            seed=params.seed,
            checkpoints=checkpoints,
            memory_savers=[f"lower lm.max_tokens ({params.lm.max_tokens})"],
        )

    def data(
        self, examples: Sequence[Example], parses: Mapping[str, Parse], *, to_train: bool = False
    ) -> TaskData:
        params = self.header.params
        return TaskData(
            [each.texts for each in examples],
            self.targets(examples) if to_train else None,
            parses if params.predicts_from_graphs or (to_train and params.formalism) else None,
            relations=self.header.relations,
            tokenizer=self._tokenizer,
            limit=params.lm.max_tokens,
            lines=self.header.lines,
            shuffle_seed=params.seed if params.graph.shuffled else None,
        )

    def _after_loading(self) -> None:
        if self.header.params.lm.lora_rank:
            from kegcl.text._adapters import merge_adapters

            merge_adapters(self.model.text.lm)

    @torch.no_grad()
    def outputs(self, data: TaskData) -> np.ndarray:
        """[examples, classes or 1], in float32."""
        device = next(self.model.parameters()).device
        plan = data.plan(self.header.params.train.batch_size, shuffle_seed=None)
        parts = [
            self.model.predict(data.batch(members).to(device)).cpu().numpy()
            for members in progress(plan, label="Labelling", unit="batches")
        ]
        return np.concatenate(parts)[np.argsort(np.concatenate(plan))]

    def targets(self, examples: Sequence[Example]) -> np.ndarray:
        """Class numbers, or scaled values."""
        if classes := {label: at for at, label in enumerate(self.header.classes)}:
            return np.array([classes[str(each.label)] for each in examples])
        mean, spread = self.header.scale
        return (np.array([each.label for each in examples], float) - mean) / spread

    def decisions(self, outputs: np.ndarray) -> np.ndarray:
        """As `targets` would be, if the model were right."""
        return outputs.argmax(axis=1) if self.header.classes else outputs[:, 0].astype(float)

    def scores(self, examples: Sequence[Example], outputs: np.ndarray) -> dict[str, float]:
        truth, decided = self.targets(examples), self.decisions(outputs)
        loss = task_loss(torch.from_numpy(outputs), torch.from_numpy(truth)).item()
        return {name: METRICS[name](truth, decided) for name in self.header.metrics} | {
            "loss": loss
        }
