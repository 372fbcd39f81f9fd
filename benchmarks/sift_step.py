"""An optimiser step of SIFT against one of the language model alone, under the `base` preset."""

from functools import partial
from pathlib import Path

import numpy as np
import typer

from benchmarks._study_tools import hardware
from benchmarks._timing import median_seconds
from kegcl.sift._batches import TaskData
from kegcl.sift.labeler import Labeler
from kegcl.sift.parse_files import read_parse_file
from kegcl.sift.presets import load_sift_preset
from kegcl.sift.tasks import Example, Task
from kegcl.training._stepper import Stepper


def main(treebank: Path, batches: int = 2) -> None:
    """TREEBANK is a file of DM graphs. Its sentences are taken singly, and then in pairs."""
    parses = {each.text: each for each in read_parse_file(treebank)}
    texts = list(parses)
    print(hardware())
    for name, columns in (("sentences", [texts]), ("pairs", [texts, texts[::-1]])):
        rows = enumerate(zip(*columns, strict=True))
        examples = [Example("", "train", list(row), "ab"[at % 2], [], "") for at, row in rows]
        task, seconds = Task(examples, ["a", "b"], ["accuracy"]), {}
        for model in ("lm", "sift"):
            params = load_sift_preset("base", {"model": model})
            labeler = Labeler.new(task, parses, params)
            data, network = labeler.data(examples, parses, to_train=True), labeler.model.train()
            stepper = Stepper(network, network.learning_rates(), params.train, step_count=1000)
            plan = data.plan(params.train.batch_size, shuffle_seed=[0])[:batches]
            seconds[model] = (
                median_seconds(partial(_steps, stepper, data, plan), repeats=1) / batches
            )
        print(
            f"{params.train.batch_size} {name}: language model {seconds['lm']:.2f} s, SIFT "
            f"{seconds['sift']:.2f} s: {seconds['sift'] / seconds['lm']:.2f} times as long"
        )


def _steps(stepper: Stepper, data: TaskData, plan: list[np.ndarray]) -> None:
    for examples in plan:
        stepper.step([(data.batch(examples), 1.0)], taken=0)


if __name__ == "__main__":
    typer.run(main)
