"""Score the dev, test and unlabelled questions."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.evaluate(params)


if __name__ == "__main__":
    run_stage(main)
