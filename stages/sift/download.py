"""Fetch the official files for those sources that keep their places under data/sift/raw."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.download(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
