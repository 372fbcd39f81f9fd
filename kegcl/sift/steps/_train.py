"""The `train` stage."""

import shutil

from kegcl._io.files import atomic_folder
from kegcl._runtime.source_files import module_files
from kegcl.sift import paths
from kegcl.sift._data.tasks import Task
from kegcl.sift._graphs.parses import load_parses
from kegcl.sift._modeling.labeler import Labeler
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results
from kegcl.training.checkpoints import Checkpoints, run_identity
from kegcl.training.history import write_curve


def train(params: SiftParams) -> None:
    """Train the model, and keep its best epoch on dev. A run that was stopped goes on."""
    task, parses = Task.load(paths.EXAMPLES), load_parses(paths.PARSES)
    labeler = Labeler.new(task, parses, params)
    code = module_files(__name__)
    files, weights = [paths.EXAMPLES, paths.PARSES, *code], labeler.model.state_dict()
    checkpoints = Checkpoints(run_identity(labeler.header.model_dump(), files, weights))
    history = labeler.train(task, parses, checkpoints)

    with atomic_folder(paths.MODEL) as folder:
        if params.predicts_from_graphs and params.parsing.by == "parser":
            hidden = shutil.ignore_patterns(".*")
            shutil.copytree(paths.PARSER, folder / paths.OWN_PARSER, ignore=hidden)
        labeler.save(folder)
    write_curve(paths.METRICS / "train_curve.csv", history.steps)
    write_curve(paths.METRICS / "dev_curve.csv", history.epochs)
    write_results("train", {"epochs": len(history.epochs), "best_epoch": history.best_epoch})
    checkpoints.discard()
