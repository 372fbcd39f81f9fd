"""Define each question's key concept and each choice."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.describe(params)


if __name__ == "__main__":
    run_stage(main)
