"""One split of the last run, read back from the pipeline's files."""

from typing import Any, NamedTuple

import numpy as np

from kegcl import paths
from kegcl.errors import KegclError
from kegcl.hardware import best_device
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.qa.contexts import Contexts
from kegcl.qa.descriptions import load_descriptions
from kegcl.qa.evidence import Findings
from kegcl.qa.examples import Examples
from kegcl.qa.groundings import load_groundings
from kegcl.qa.model import KegclModel
from kegcl.qa.model_folder import load_qa_model, refuse_shuffled
from kegcl.qa.questions import load_answers, load_questions
from kegcl.qa.subgraphs import Subgraphs

OUT_OF_STEP = "the files in data/ are not all of one run; `dvc repro` brings them up to date"


class StoredRun(NamedTuple):
    """`findings` and `examples` hold the same questions, in the same order."""

    model: KegclModel
    findings: Findings
    examples: Examples


def load_run(split: str) -> StoredRun:
    model = load_qa_model(paths.MODEL).requires_grad_(False).to(best_device())
    refuse_shuffled(model)
    subgraphs, graph = Subgraphs.load(paths.SUBGRAPHS), KnowledgeGraph.load(paths.GRAPH)
    questions, answers = load_questions(paths.QUESTIONS), load_answers(paths.ANSWERS)
    examples = Examples(questions, Contexts.load(paths.CONTEXTS), subgraphs, answers, split=split)
    if not examples.questions:
        raise KegclError(f"the run has no {split} questions")
    if model.reasoner and model.relations != graph.relations:
        raise KegclError(OUT_OF_STEP)

    def of_split(rows: list[Any]) -> list[Any]:
        if [row.id for row in rows] != [question.id for question in questions]:
            raise KegclError(OUT_OF_STEP)
        return [row for row, each in zip(rows, questions, strict=True) if each.split == split]

    findings = Findings(
        graph,
        examples.questions,
        of_split(load_groundings(paths.GROUNDINGS)),
        of_split(load_descriptions(paths.DESCRIPTIONS)),
        subgraphs.take(examples.pairs(np.arange(len(examples.questions)))),
    )
    return StoredRun(model, findings, examples)
