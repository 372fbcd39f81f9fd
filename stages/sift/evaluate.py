"""Label every example outside the training set, and score the splits that have labels."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.evaluate(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
