"""Give each text its graph. The cache keeps our parser's, so a change of model parses nothing."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.parse(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
