"""The `read_questions` stage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from kegcl import paths
from kegcl._runtime.messages import note, progress, warn
from kegcl.errors import KegclError
from kegcl.params import Params
from kegcl.qa._data.open_questions import save_open_questions
from kegcl.qa._data.questions import SPLITS, UNLABELLED, Question, save_answers, save_questions
from kegcl.qa._reading.datasets import read_dataset
from kegcl.qa.steps._metrics import write_step_metrics

#: Of an open question, while it is trained on or scored between epochs.
_TRAINING_CHOICES = 8


def read_questions(params: Params, project: Path = Path()) -> None:
    """Read and split the questions, and put their answers in a file of their own."""
    source = Path(params.sources.questions)
    store_questions(params, project, *read_dataset(params.dataset, source, params.questions))


def store_questions(
    params: Params, project: Path, questions: Sequence[Question], answers: Mapping[str, Any]
) -> None:
    """A question without choices is stored apart, and also with some from the project's graph."""
    opened = [(each, answers.get(each.id)) for each in questions if not each.choices]
    rows = [(each, answers.get(each.id)) for each in questions if each.choices]
    rows += _with_choices(params, project, [row for row in opened if row[1]]) if opened else []
    save_open_questions(project / paths.OPEN_QUESTIONS, opened)
    save_questions(project / paths.QUESTIONS, [each for each, _ in rows])
    save_answers(project / paths.ANSWERS, {each.id: at for each, at in rows if at is not None})
    counts = Counter(question.split for question in questions)
    sizes = {each: counts[each] for each in (*SPLITS, UNLABELLED)}
    write_step_metrics(project, "questions", params, sizes)
    if counts[UNLABELLED]:
        note(
            f"Questions without an answer: {counts[UNLABELLED]}. They are not trained on or "
            "counted in accuracy, and `evaluate` answers them."
        )


def _with_choices(
    params: Params, project: Path, rows: list[tuple[Question, Any]]
) -> list[tuple[Question, int]]:
    from kegcl.knowledge._linking.words import WordSplitter
    from kegcl.knowledge.graph import KnowledgeGraph
    from kegcl.qa._prepare.candidates import find_candidates
    from kegcl.qa._prepare.grounding import Grounder

    graph = KnowledgeGraph.load(project / paths.GRAPH)
    grounder = Grounder(params, graph, WordSplitter(params.ground.spacy_pipeline))
    found = find_candidates(graph, grounder, [each for each, _ in rows], params.retrieve.routes)
    made = [
        own.for_training(question, answers, choices=_TRAINING_CHOICES, draw=Random(question.text))
        for (question, answers), own in zip(
            progress(rows, label="Candidates", unit="questions"), found, strict=True
        )
    ]
    if missed := [question.id for (question, _), each in zip(rows, made, strict=True) if not each]:
        problem = (
            f"{len(missed):,} of {len(rows):,} open questions, the first {missed[0]!r}, lack a "
            f"right or a wrong candidate within {params.retrieve.routes or 1} fact(s) of their "
            "topics (retrieve.routes)"
        )
        if len(missed) == len(rows):
            raise KegclError(problem)
        warn(f"{problem}. They are not trained on, but count in accuracy")
    return list(filter(None, made))
