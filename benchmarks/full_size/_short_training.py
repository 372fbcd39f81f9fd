"""Training's memory without its hours: every batch is built, and ten of them are trained on."""

from collections.abc import Sequence

import numpy as np

from kegcl import run_stage
from kegcl.params import Params
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.stored_examples import load_splits
from kegcl.qa._modeling.training import new_model
from kegcl.training.loop import fit


class _LongestBatches:
    def __init__(self, examples: Examples) -> None:
        self._examples, self.batch = examples, examples.batch

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[np.ndarray]:
        return self._examples.plan(batch_size, shuffle_seed=None)[-10:]


def main(params: Params) -> None:
    train, dev = load_splits(params, "train", "dev")
    for split in (train, dev):
        for examples in split.plan(params.train.batch_size, shuffle_seed=[0]):
            split.batch(examples)
    model = new_model(params, train)
    fit(
        model,
        _LongestBatches(train),
        learning_rates=model.learning_rates(),
        validate=lambda: {"loss": 0},
        monitor="loss",
        params=params.train.model_copy(update={"epochs": 1}),
        seed=params.seed,
    )


if __name__ == "__main__":
    run_stage(main)
