"""Find the corpus's best sentences for each choice."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.search(params)


if __name__ == "__main__":
    run_stage(main)
