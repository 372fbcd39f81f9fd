"""Label every example outside the training set, and score the splits that have labels."""

from typing import Any

from kegcl.artifacts import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift.labeler import Labeler
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.parses import load_parses
from kegcl.sift.predictions import prediction_rows, save_predictions
from kegcl.sift.tasks import ANALYSED, Task
from kegcl.training.statistics import _warn_of_few
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    task, parses = Task.load(paths.EXAMPLES), load_parses(paths.PARSES)
    labeler, rows = Labeler.load(paths.MODEL), []
    metrics: dict[str, Any] = {"task": params.task, "model": labeler.header.params.model}
    for split in dict.fromkeys(each.split for each in task.examples if each.split != "train"):
        data = labeler.data(examples := task.split(split), parses)
        rows += prediction_rows(labeler.header, examples, outputs := labeler.outputs(data))
        if split not in ANALYSED and all(each.label for each in examples):
            metrics[split] = labeler.scores(examples, outputs) | data.shares()
            _warn_of_few(split, len(examples))
    make_ignored_folder(paths.PREDICTIONS.parent)
    save_predictions(paths.PREDICTIONS, rows)
    write_results("eval", metrics)


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
