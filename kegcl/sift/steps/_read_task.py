"""The `read_task` stage."""

from collections import Counter
from pathlib import Path

from kegcl._io.files import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift._data.glue import INFERENCE_TASKS, read_diagnostics, read_glue, read_hans
from kegcl.sift._data.own_tables import read_own_task
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results


def read_task(params: SiftParams) -> None:
    """Read the task's examples and, for an inference task, those of HANS and the diagnostics."""
    sources = params.sources
    if params.task == "custom":
        task = read_own_task(Path(sources.task), params.table)
    else:
        task = read_glue(params.task, Path(sources.task))
    if params.task in INFERENCE_TASKS:
        task.examples.extend(read_hans(Path(sources.hans)))
        task.examples.extend(read_diagnostics(Path(sources.diagnostics)))
    make_ignored_folder(paths.EXAMPLES.parent)
    task.save(paths.EXAMPLES)
    write_results("examples", {"task": params.task} | Counter(each.split for each in task.examples))
