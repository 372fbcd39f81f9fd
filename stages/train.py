"""Train the model, and keep its best epoch on dev. A run that was stopped goes on."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.train(params)


if __name__ == "__main__":
    run_stage(main, shared=True)
