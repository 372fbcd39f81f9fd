"""Read and split the questions, and put their answers in a file of their own."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.read_questions(params)


if __name__ == "__main__":
    run_stage(main)
