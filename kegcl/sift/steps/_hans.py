"""The `hans` stage."""

from kegcl._io.markdown import markdown_table, markdown_text, points
from kegcl.sift import paths
from kegcl.sift._analysis.inference import hans_accuracies
from kegcl.sift._data.download import require_downloaded
from kegcl.sift._modeling.predictions import load_predictions
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results


def hans(params: SiftParams) -> None:
    """Accuracy on HANS, by heuristic and label."""
    require_downloaded(params, "hans")
    found = hans_accuracies(load_predictions(paths.PREDICTIONS, "hans"))
    rows = (
        [markdown_text(heuristic), label, points(accuracy)]
        for heuristic, by_label in found.items()
        for label, accuracy in by_label.items()
    )
    write_results("hans", found, markdown_table(["heuristic", "label", "accuracy"], rows))
