"""Find the graph's concepts in every question and choice."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.ground(params)


if __name__ == "__main__":
    run_stage(main)
