"""Read and split the questions, and put their answers in a file of their own."""

from pathlib import Path

from kegcl.params import Params
from kegcl.preflight import preflight
from kegcl.qa.datasets import read_dataset
from kegcl.qa.questions import save_answers, save_questions
from stages import _stage


def main(params: Params) -> None:
    preflight(params)  # this stage runs first
    questions, answers = read_dataset(
        params.dataset, Path(params.sources.questions), passage_field=params.questions.passage_field
    )
    save_questions(_stage.QUESTIONS, questions)
    save_answers(_stage.ANSWERS, answers)


if __name__ == "__main__":
    _stage.run(main)
