"""The model against the language model alone, on each size of `analyses.sizes`."""

from kegcl.sift import paths
from kegcl.sift.efficiency_plot import draw_efficiency
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.parses import load_parses
from kegcl.sift.tasks import Task
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    task, results = Task.load(paths.EXAMPLES), {}
    if params.analyses.sizes:
        from kegcl.sift.efficiency import sample_efficiency

        results = sample_efficiency(task, load_parses(paths.PARSES), params)
    write_results("efficiency", results)
    path = paths.METRICS / "efficiency.png"
    draw_efficiency(path, results, model=params.model, metric=task.metrics[0])


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
