"""The input that training and evaluation share."""

import numpy as np

from kegcl import paths
from kegcl.params import ModelParams
from kegcl.qa.contexts import Contexts
from kegcl.qa.examples import Examples
from kegcl.qa.questions import UNLABELLED, load_answers, load_questions
from kegcl.qa.subgraphs import Subgraphs


def load_splits(params: ModelParams, *splits: str) -> list[Examples]:
    questions, answers = load_questions(paths.QUESTIONS), load_answers(paths.ANSWERS)
    contexts = Contexts.load(paths.CONTEXTS)
    subgraphs = None if params.graph.encoder == "none" else Subgraphs.load(paths.SUBGRAPHS)
    return [
        Examples(
            questions, contexts, subgraphs, None if split == UNLABELLED else answers, split=split
        )
        for split in splits
    ]


def dev_without_concept(dev: Examples) -> Examples:
    """The same subgraphs, in which `question_concept` plays no part, with other contexts."""
    pairs = dev.pairs(np.arange(len(dev.questions)))
    return Examples(
        dev.questions,
        Contexts.load(paths.CONTEXTS_WITHOUT_CONCEPT),
        dev.subgraphs.take(pairs) if dev.subgraphs else None,
        load_answers(paths.ANSWERS),
    )
