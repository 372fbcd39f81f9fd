"""Cut the corpus into sentences, and index them by words and vectors."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.read_corpus(params)


if __name__ == "__main__":
    run_stage(main)
