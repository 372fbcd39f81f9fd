"""An optimiser step of SIFT against one of the language model alone, under the `base` preset."""

import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
import typer

from benchmarks._study_tools import hardware
from kegcl.sift._data.tasks import Example, Task
from kegcl.sift._graphs.parse_files import read_parse_file
from kegcl.sift._graphs.parses import Parse
from kegcl.sift._modeling.labeler import Labeler
from kegcl.sift.presets import load_sift_preset
from kegcl.training._stepper import Stepper


def main(treebank: Path, batches: int = 3, rounds: int = 3) -> None:
    """TREEBANK is a file of DM graphs. Its sentences are taken singly, and then in pairs."""
    parses = {each.text: each for each in read_parse_file(treebank)}
    texts = list(parses)
    print(hardware())
    for name, columns in (("sentences", [texts]), ("pairs", [texts, texts[::-1]])):
        rows = enumerate(zip(*columns, strict=True))
        examples = [Example("", "train", list(row), "ab"[at % 2], [], "") for at, row in rows]
        task = Task(examples, ["a", "b"], ["accuracy"])
        models = [_Timed(model, task, parses) for model in ("lm", "sift")]
        # The two take turns, because a machine's speed drifts by more than they differ.
        _, *timed = (
            [[each.seconds(batch) for each in models] for batch in models[0].plan[:batches]]
            for _ in range(rounds + 1)
        )
        lm, sift = np.mean(timed, axis=1).T
        print(
            f"{name}: language model {lm.mean():.2f} s, SIFT {sift.mean():.2f} s: "
            f"{sift.sum() / lm.sum():.2f} times as long ({min(sift / lm):.2f} to "
            f"{max(sift / lm):.2f} by round)"
        )


class _Timed:
    def __init__(self, model: str, task: Task, parses: Mapping[str, Parse]) -> None:
        params = load_sift_preset("base", {"model": model})
        labeler = Labeler.new(task, parses, params)
        network = labeler.model.train()
        self._data = labeler.data(task.examples, parses, to_train=True)
        self._stepper = Stepper(network, network.learning_rates(), params.train, step_count=1000)
        self.plan = self._data.plan(params.train.batch_size, shuffle_seed=[0])

    def seconds(self, examples: np.ndarray) -> float:
        """Of one step, with the making of its batch."""
        start = time.perf_counter()
        self._stepper.step([(self._data.batch(examples), 1.0)], taken=0)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
