"""Read the task's examples and, for an inference task, those of HANS and the diagnostics."""

from kegcl import run_stage
from kegcl.sift import SiftParams, load_sift_params, steps


def main(params: SiftParams) -> None:
    steps.read_task(params)


if __name__ == "__main__":
    run_stage(main, load_sift_params)
