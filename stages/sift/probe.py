"""With `analyses.probe`, compare a frozen language model's parses with a finetuned one's."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.probe(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
