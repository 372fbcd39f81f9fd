"""Sample efficiency: a model against the language model alone, on ever less training data."""

import hashlib
import json
import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from kegcl._runtime.source_files import module_files
from kegcl.errors import KegclError
from kegcl.sift._data.tasks import Task
from kegcl.sift._graphs.parses import Parse
from kegcl.sift._modeling.labeler import Labeler
from kegcl.sift._modeling.metrics import METRICS
from kegcl.sift.params import LabelerParams, SiftParams
from kegcl.text._pretrained import local_folder
from kegcl.training.finished import FinishedRuns
from kegcl.training.processes import tell
from kegcl.training.statistics import over_runs, paired_metric_difference

# Scoring all of a large dev set after each epoch would take far longer than these small runs train.
_MOST_TO_CHOOSE_BY = 1_000


def sample_efficiency(
    task: Task, parses: Mapping[str, Parse], params: SiftParams
) -> dict[str, Any]:
    """By size: each model's dev score over seeds, and the difference with its interval."""
    if (most := max(params.analyses.sizes, default=0)) > (count := len(task.split("train"))):
        raise KegclError(f"analyses.sizes: {most:,} is more than the {count:,} training examples")
    code = module_files(__name__)
    finished = FinishedRuns([*code, *local_folder(params.lm.name)])
    metric, results = METRICS[task.metrics[0]], {}
    truth = [str(each.label) for each in task.split("dev")]
    targets = np.array(list(map(task.classes.index if task.classes else float, truth)))
    for size in sorted(params.analyses.sizes):
        decided = {
            model: np.array(
                [
                    _decisions(downsampled(task, size, seed), parses, changed, finished)
                    for seed in range(params.analyses.seeds)
                    for changed in [params.model_copy(update={"model": model, "seed": seed})]
                ]
            )
            for model in dict.fromkeys(["lm", params.model])
        }
        scores = zip(
            *([metric(targets, row) for row in rows] for rows in decided.values()), strict=True
        )
        gap = paired_metric_difference(metric, targets, decided[params.model], decided["lm"])
        by_model = over_runs([dict(zip(decided, each, strict=True)) for each in scores])
        results[str(size)] = by_model | {"difference": gap._asdict()}
    return results


def downsampled(task: Task, size: int, seed: int) -> Task:
    """Dev, and `size` training examples. A seed's smaller sets lie within its larger ones."""
    train = task.split("train")
    kept = sorted(np.random.default_rng(seed).permutation(len(train))[:size])
    return task._replace(examples=[train[at] for at in kept] + task.split("dev"))


def _decisions(
    task: Task, parses: Mapping[str, Parse], params: SiftParams, finished: FinishedRuns
) -> list[Any]:
    graphs = [parses.get(text) for each in task.examples for text in each.texts if params.formalism]
    data = [[each[1:4] for each in task.examples], task.classes, task.metrics, graphs]
    settings = params.model_dump(include=set(LabelerParams.model_fields))
    key = [hashlib.sha256(json.dumps(data).encode()).hexdigest(), settings]
    return finished.result(key, partial(_train, task, parses, params))


def _train(task: Task, parses: Mapping[str, Parse], params: SiftParams) -> list[Any]:
    tell(f"{params.model} on {len(task.split('train')):,} examples, seed {params.seed}")
    labeler = Labeler.new(task, parses, params)
    dev = task.split("dev")
    choosing = dev[:: math.ceil(len(dev) / _MOST_TO_CHOOSE_BY)]
    labeler.train(task._replace(examples=task.split("train") + choosing), parses)
    return labeler.decisions(labeler.outputs(labeler.data(dev, parses))).tolist()
