"""Accuracy on HANS, by heuristic and label."""

from kegcl._markdown import markdown_table, markdown_text, points
from kegcl.sift import paths
from kegcl.sift._download import require_downloaded
from kegcl.sift.analyses import hans_accuracies
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.predictions import load_predictions
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    require_downloaded(params, "hans")
    found = hans_accuracies(load_predictions(paths.PREDICTIONS, "hans"))
    rows = (
        [markdown_text(heuristic), label, points(accuracy)]
        for heuristic, by_label in found.items()
        for label, accuracy in by_label.items()
    )
    write_results("hans", found, markdown_table(["heuristic", "label", "accuracy"], rows))


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
