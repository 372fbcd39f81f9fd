"""The `read_questions` stage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from kegcl import paths
from kegcl._runtime.messages import note
from kegcl.params import Params
from kegcl.qa._data.questions import SPLITS, UNLABELLED, Question, save_answers, save_questions
from kegcl.qa._reading.datasets import read_dataset
from kegcl.qa.steps._metrics import write_step_metrics


def read_questions(params: Params, project: Path = Path()) -> None:
    """Read and split the questions, and put their answers in a file of their own."""
    source = Path(params.sources.questions)
    store_questions(params, project, *read_dataset(params.dataset, source, params.questions))


def store_questions(
    params: Params, project: Path, questions: Sequence[Question], answers: Mapping[str, int]
) -> None:
    save_questions(project / paths.QUESTIONS, questions)
    save_answers(project / paths.ANSWERS, answers)
    counts = Counter(question.split for question in questions)
    sizes = {each: counts[each] for each in (*SPLITS, UNLABELLED)}
    write_step_metrics(project, "questions", params, sizes)
    if counts[UNLABELLED]:
        note(
            f"Questions without an answer: {counts[UNLABELLED]}. They are not trained on or "
            "counted in accuracy, and `evaluate` answers them."
        )
