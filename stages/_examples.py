"""The input that training and evaluation share."""

from pathlib import Path
from typing import Any

import numpy as np

from kegcl import paths
from kegcl.params import ModelParams
from kegcl.qa.context_vectors import load_context_vectors
from kegcl.qa.contexts import Contexts
from kegcl.qa.examples import Examples
from kegcl.qa.questions import UNLABELLED, load_answers, load_questions
from kegcl.qa.subgraphs import Subgraphs

#: What `load_splits` reads.
INPUTS = [paths.QUESTIONS, paths.ANSWERS, paths.CONTEXTS, paths.CONTEXT_VECTORS, paths.SUBGRAPHS]


def load_splits(params: ModelParams, *splits: str) -> list[Examples]:
    questions, answers = load_questions(paths.QUESTIONS), load_answers(paths.ANSWERS)
    contexts, options = Contexts.load(paths.CONTEXTS), _options(params, paths.CONTEXTS)
    subgraphs = None if params.graph.encoder == "none" else Subgraphs.load(paths.SUBGRAPHS)
    return [
        Examples(
            questions,
            contexts,
            subgraphs,
            None if split == UNLABELLED else answers,
            split=split,
            **options,
        )
        for split in splits
    ]


def dev_without_concept(params: ModelParams, dev: Examples) -> Examples:
    """The same subgraphs, in which `question_concept` plays no part, with other contexts."""
    pairs = dev.pairs(np.arange(len(dev.questions)))
    return Examples(
        dev.questions,
        Contexts.load(paths.CONTEXTS_WITHOUT_CONCEPT),
        dev.subgraphs.take(pairs) if dev.subgraphs else None,
        load_answers(paths.ANSWERS),
        **_options(params, paths.CONTEXTS_WITHOUT_CONCEPT),
    )


def _options(params: ModelParams, contexts: Path) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if params.lm.frozen:
        vectors = load_context_vectors(paths.CONTEXT_VECTORS, contexts.stem, params.lm)
        options["text_vectors"] = vectors
    if params.graph.shuffled:
        options["graph_shuffle_seed"] = params.seed
    return options
