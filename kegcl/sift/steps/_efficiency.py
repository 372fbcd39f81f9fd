"""The `efficiency` stage."""

from kegcl.sift import paths
from kegcl.sift._analysis.efficiency_plot import draw_efficiency
from kegcl.sift._data.tasks import Task
from kegcl.sift._graphs.parses import load_parses
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results


def efficiency(params: SiftParams) -> None:
    """The model against the language model alone, on each size of `analyses.sizes`."""
    task, results = Task.load(paths.EXAMPLES), {}
    if params.analyses.sizes:
        from kegcl.sift._analysis.efficiency import sample_efficiency

        results = sample_efficiency(task, load_parses(paths.PARSES), params)
    write_results("efficiency", results)
    path = paths.METRICS / "efficiency.png"
    draw_efficiency(path, results, model=params.model, metric=task.metrics[0])
