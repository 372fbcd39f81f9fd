"""Train the model, and keep its best epoch on dev. A run that was stopped goes on."""

import shutil
from pathlib import Path

from kegcl._source_files import source_files
from kegcl.sift import paths
from kegcl.sift.labeler import Labeler
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.parses import load_parses
from kegcl.sift.tasks import Task
from kegcl.training.checkpoints import Checkpoints, run_identity
from kegcl.training.curves import write_curve
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    task, parses = Task.load(paths.EXAMPLES), load_parses(paths.PARSES)
    labeler = Labeler.new(task, parses, params)
    code = source_files("stages/sift/train.py", Path(__file__).parents[2]).values()
    files, weights = [paths.EXAMPLES, paths.PARSES, *code], labeler.model.state_dict()
    checkpoints = Checkpoints(run_identity(labeler.header.model_dump(), files, weights))
    history = labeler.train(task, parses, checkpoints)

    shutil.rmtree(paths.MODEL, ignore_errors=True)
    paths.MODEL.mkdir(parents=True)
    if params.predicts_from_graphs and params.parsing.by == "parser":
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(paths.PARSER, paths.MODEL / paths.OWN_PARSER, ignore=hidden)
    labeler.save(paths.MODEL)
    write_curve(paths.METRICS / "train_curve.csv", history.steps)
    write_curve(paths.METRICS / "dev_curve.csv", history.epochs)
    write_results("train", {"epochs": len(history.epochs), "best_epoch": history.best_epoch})
    checkpoints.discard()


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
