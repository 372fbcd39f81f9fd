"""Matthews' correlation on GLUE's diagnostics, by category."""

from kegcl._markdown import markdown_table, points
from kegcl.sift import paths
from kegcl.sift._download import require_downloaded
from kegcl.sift.analyses import diagnostic_correlations
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.predictions import load_predictions
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    require_downloaded(params, "diagnostics")
    predictions = load_predictions(paths.PREDICTIONS, "diagnostics")
    found = diagnostic_correlations(predictions, three_way=params.task != "rte")
    rows = ([category, points(value)] for category, value in found.items())
    write_results("diagnostics", found, markdown_table(["category", "Matthews"], rows))


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
