"""Train the model, and keep its best epoch on dev. A run that was stopped goes on."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.train(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
