"""Accuracy on HANS, by heuristic and label."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.hans(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
