"""The model's input, read back from what a project's preprocessing wrote."""

from pathlib import Path
from typing import Any

import numpy as np

from kegcl import paths
from kegcl.params import ModelParams
from kegcl.qa._data.contexts import Contexts, load_context_vectors
from kegcl.qa._data.questions import UNLABELLED, load_answers, load_questions
from kegcl.qa._data.sentences import load_sentences
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._modeling.batches import Examples

#: What `load_splits` reads.
INPUTS = [
    paths.QUESTIONS,
    paths.ANSWERS,
    paths.CONTEXTS,
    paths.CONTEXT_VECTORS,
    paths.SUBGRAPHS,
    paths.SENTENCES,
]


def reads_subgraphs(params: ModelParams) -> bool:
    return params.graph.encoder != "none" or params.context.facts > 0


def load_splits(params: ModelParams, *splits: str, project: Path = Path()) -> list[Examples]:
    questions = load_questions(project / paths.QUESTIONS)
    answers = load_answers(project / paths.ANSWERS)
    subgraphs, sentences = None, load_sentences(project / paths.SENTENCES)
    if reads_subgraphs(params) or sentences:
        subgraphs = Subgraphs.load(project / paths.SUBGRAPHS)._with_sentences(sentences)
    shared = _contexts(params, project, paths.CONTEXTS)
    shared["subgraphs"] = subgraphs
    return [
        Examples(questions, answers=None if split == UNLABELLED else answers, split=split, **shared)
        for split in splits
    ]


def dev_without_concept(params: ModelParams, dev: Examples, project: Path) -> Examples:
    """The same subgraphs, in which `question_concept` plays no part, with other contexts."""
    pairs = dev.pairs(np.arange(len(dev.questions)))
    return Examples(
        dev.questions,
        subgraphs=dev.subgraphs.take(pairs) if dev.subgraphs else None,
        answers=load_answers(project / paths.ANSWERS),
        **_contexts(params, project, paths.CONTEXTS_WITHOUT_CONCEPT),
    )


def _contexts(params: ModelParams, project: Path, file: Path) -> dict[str, Any]:
    """The contexts in `file`, and what else the parameters ask `Examples` for."""
    arguments: dict[str, Any] = {"contexts": Contexts.load(project / file)}
    if params.lm.frozen:
        vectors = load_context_vectors(project / paths.CONTEXT_VECTORS, file.stem, params.lm)
        arguments["text_vectors"] = vectors
    if params.graph.shuffled:
        arguments["graph_shuffle_seed"] = params.seed
    return arguments
