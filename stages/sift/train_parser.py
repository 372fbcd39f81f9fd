"""Train the parser that the model needs, if any. One that the cache holds is not trained again."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.train_parser(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
