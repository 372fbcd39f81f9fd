"""Tokenise each pair's context for the language model."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.tokenize(params)


if __name__ == "__main__":
    run_stage(main)
