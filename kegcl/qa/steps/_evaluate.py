"""The `evaluate` stage."""

from functools import partial
from pathlib import Path

import numpy as np

from kegcl import paths
from kegcl._runtime.hardware import Device
from kegcl.params import Params
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._data.calibration import calibration_metrics
from kegcl.qa._data.open_questions import load_open_questions
from kegcl.qa._data.predictions import save_predictions, summarize
from kegcl.qa._data.questions import UNLABELLED
from kegcl.qa._data.subgraphs import stored_pair_similarity
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.run_records import write_run_record
from kegcl.qa._modeling.scoring import predict, untrained_accuracy
from kegcl.qa._modeling.stored_examples import dev_without_concept, load_splits
from kegcl.qa.steps._metrics import write_step_metrics
from kegcl.training.statistics import _warn_of_few


def evaluate(params: Params, project: Path = Path(), *, device: Device = None) -> None:
    """Score the dev, test and unlabelled questions."""
    answerer = Answerer._just_trained(project / paths.MODEL, device, params)
    model, opened = answerer._model, load_open_questions(project / paths.OPEN_QUESTIONS)
    # The model's own parameters, so that this stage depends on the model alone.
    splits = load_splits(model.params, "dev", "test", UNLABELLED, project=project)
    score = partial(predict, model, batch_size=model.params.train.batch_size)
    dev, test, unlabelled = map(score, splits)
    other = dev_without_concept(model.params, splits[0], project)
    without_concept = dev if _read_alike(splits[0], other) else score(other)
    similarity = stored_pair_similarity(project / paths.SUBGRAPHS)
    baseline = {
        "dev": untrained_accuracy(splits[0], similarity),
        "test": untrained_accuracy(splits[1], similarity),
    }
    if opened:
        found = answerer._predictor.open_rows([row for row in opened if row[0].split != "train"])
        ids = {question.id for question, _ in opened}
        dev, test, unlabelled, without_concept = (
            [each for each in scored if each.question.id not in ids]
            + [each for each in found if each.question.split == split]
            for scored, split in (
                (dev, "dev"),
                (test, "test"),
                (unlabelled, UNLABELLED),
                (without_concept, "dev"),
            )
        )
        baseline = dict.fromkeys(baseline)  # it would be of the few choices that training saw
    save_predictions(project / paths.PREDICTIONS, dev + test + unlabelled)
    write_run_record(
        project / paths.RUN_RECORD,
        project / paths.MODEL,
        {"dev": dev, "test": test},
        untrained=baseline,
    )
    _warn_of_few("dev", len(dev))
    _warn_of_few("test", len(test))
    on_dev = summarize(dev)
    on_test = summarize(test) if test else dict.fromkeys(on_dev)
    metrics = {"dev": on_dev, "test": on_test, "dev_without_concept": summarize(without_concept)}
    if model._temperature is not None:
        metrics["calibration"] = calibration_metrics(float(model._temperature), dev=dev, test=test)
    write_step_metrics(project, "eval", params, metrics)
    write_step_metrics(project, "baseline", params, {"untrained_similarity": baseline})


def _read_alike(dev: Examples, other: Examples) -> bool:
    """As they do without definitions, when scoring both would only take twice as long."""
    own = dev.contexts.input_ids.take(dev.pairs(np.arange(len(dev.questions))))
    given = other.contexts.input_ids
    return np.array_equal(own.offsets, given.offsets) and np.array_equal(own.values, given.values)
