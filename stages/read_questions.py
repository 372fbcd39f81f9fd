"""Read and split the questions, and put their answers in a file of their own."""

import sys
from collections import Counter
from pathlib import Path

from kegcl import paths
from kegcl.params import Params
from kegcl.qa.datasets import read_dataset
from kegcl.qa.questions import SPLITS, UNLABELLED, save_answers, save_questions
from stages import _stage


def main(params: Params) -> None:
    source = Path(params.sources.questions)
    questions, answers = read_dataset(params.dataset, source, params.questions)
    save_questions(paths.QUESTIONS, questions)
    save_answers(paths.ANSWERS, answers)
    counts = Counter(question.split for question in questions)
    _stage.write_metrics(
        "questions", params, {each: counts[each] for each in (*SPLITS, UNLABELLED)}
    )
    if counts[UNLABELLED]:
        print(
            f"Questions without an answer: {counts[UNLABELLED]}. They are not trained on or "
            f"counted in accuracy, and `evaluate` answers them in {paths.PREDICTIONS}.",
            file=sys.stderr,
        )


if __name__ == "__main__":
    _stage.run(main)
