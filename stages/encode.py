"""With `lm.frozen`, read each context once, so that training need not."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.encode(params)


if __name__ == "__main__":
    run_stage(main)
