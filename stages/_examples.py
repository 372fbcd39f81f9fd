"""The input that training and evaluation share."""

from kegcl.params import ModelParams
from kegcl.qa.contexts import Contexts
from kegcl.qa.examples import Examples
from kegcl.qa.questions import UNLABELLED, load_answers, load_questions
from kegcl.qa.subgraphs import Subgraphs
from stages import _stage


def load_splits(params: ModelParams, *splits: str) -> list[Examples]:
    questions, answers = load_questions(_stage.QUESTIONS), load_answers(_stage.ANSWERS)
    contexts = Contexts.load(_stage.CONTEXTS)
    subgraphs = None if params.graph.encoder == "none" else Subgraphs.load(_stage.SUBGRAPHS)
    return [
        Examples(
            questions, contexts, subgraphs, None if split == UNLABELLED else answers, split=split
        )
        for split in splits
    ]
