"""Fetch the sources that are official files under data/raw, and check all that can be checked."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.download(params)


if __name__ == "__main__":
    run_stage(main)
