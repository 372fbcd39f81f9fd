"""The `evaluate` stage."""

from typing import Any

from kegcl._io.checksums import file_sha256
from kegcl._io.files import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift._data.tasks import ANALYSED, Task
from kegcl.sift._graphs.parses import load_parses
from kegcl.sift._modeling.labeler import Labeler
from kegcl.sift._modeling.predictions import prediction_rows, save_predictions
from kegcl.sift._run_records import Decisions, SiftRun, examples_checksum, write_sift_run
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results
from kegcl.training.statistics import _warn_of_few


def evaluate(params: SiftParams) -> None:
    """Label every example outside the training set, and score the splits that have labels."""
    task, parses = Task.load(paths.EXAMPLES), load_parses(paths.PARSES)
    labeler, rows, decisions = Labeler.load(paths.MODEL), [], {}
    metrics: dict[str, Any] = {"task": params.task, "model": labeler.header.params.model}
    for split in dict.fromkeys(each.split for each in task.examples if each.split != "train"):
        data = labeler.data(examples := task.split(split), parses)
        rows += prediction_rows(labeler.header, examples, outputs := labeler.outputs(data))
        if split not in ANALYSED and all(each.label for each in examples):
            metrics[split] = labeler.scores(examples, outputs) | data.shares()
            decided = labeler.targets(examples), labeler.decisions(outputs)
            decisions[split] = Decisions.of(examples, labeler.header.metrics[0], *decided)
            _warn_of_few(split, len(examples))
    make_ignored_folder(paths.PREDICTIONS.parent)
    save_predictions(paths.PREDICTIONS, rows)
    sources = {
        "task": examples_checksum(task.split("train")),
        "parses": file_sha256(paths.PARSES)[:12],
    }
    write_sift_run(paths._RUN_RECORD, SiftRun(labeler.header.params, sources, decisions))
    write_results("eval", metrics)
