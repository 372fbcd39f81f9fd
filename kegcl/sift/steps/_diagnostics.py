"""The `diagnostics` stage."""

from kegcl._io.markdown import markdown_table, points
from kegcl.sift import paths
from kegcl.sift._analysis.inference import diagnostic_correlations
from kegcl.sift._data.download import require_downloaded
from kegcl.sift._modeling.predictions import load_predictions
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results


def diagnostics(params: SiftParams) -> None:
    """Matthews' correlation on GLUE's diagnostics, by category."""
    require_downloaded(params, "diagnostics")
    predictions = load_predictions(paths.PREDICTIONS, "diagnostics")
    found = diagnostic_correlations(predictions, three_way=params.task != "rte")
    rows = ([category, points(value)] for category, value in found.items())
    write_results("diagnostics", found, markdown_table(["category", "Matthews"], rows))
