"""Scoring questions."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kegcl._runtime.messages import progress
from kegcl.errors import KegclError
from kegcl.params import ModelParams
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.predictions import Prediction, summarize
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._modeling.batches import Examples, QuestionBatch
from kegcl.qa._modeling.model import KegclModel
from kegcl.text._layouts import TokenStates
from kegcl.text._padding import little_padded
from kegcl.training.processes import Process, from_all, this_process

# On a CPU, one more batch costs about as much as reading this many tokens.
_MOST_PADDING = 24


class ScoredBatch(NamedTuple):
    """On the model's device."""

    batch: QuestionBatch
    #: [pairs, text_width]
    z: Tensor
    #: [pairs]
    scores: Tensor
    states: TokenStates | None = None


@torch.no_grad()
def score_batch(model: KegclModel, examples: Examples, members: np.ndarray) -> ScoredBatch:
    """The one way from prepared questions to scores."""
    if model.reasoner and examples.subgraphs:
        _require_schema(model, examples.subgraphs)
    require_layout(model.params, examples.contexts)
    if model.training:  # switching visits every layer, which shows in the time of one answer
        model.eval()
    batch = examples.batch(members).to(next(model.parameters()).device)
    z, states = model._read(batch)
    return ScoredBatch(batch, z, model._score(z, batch.graphs, states), states)


@torch.inference_mode()
def predict(
    model: KegclModel, examples: Examples, *, batch_size: int, together: bool = False
) -> list[Prediction]:
    """Score in float32, in which batch mates change a score by rounding alone.

    With `together`, all processes of a run call this. They divide the work, and each gets it all.
    """
    scores: dict[int, np.ndarray] = {}
    rank, processes = this_process() if together else Process()
    batches = examples.plan(math.ceil(batch_size / processes), shuffle_seed=None)[rank::processes]
    if next(model.parameters()).is_cpu and examples._text_vectors is None:
        # The few questions that reach a server together differ much in length.
        batches = [
            members[part]
            for members in batches
            for part in little_padded(examples._length[members].tolist(), math.inf, _MOST_PADDING)
        ]
    for members in progress(batches, label="Scoring", unit="batches"):
        flat = score_batch(model, examples, members).scores.cpu()
        parts = flat.split([len(examples.questions[at].choices) for at in members])
        scores.update(zip(members, (part.numpy() for part in parts), strict=True))
    if together:
        scores = {at: each for part in from_all(scores) for at, each in part.items()}
    return [
        Prediction(question, scores[at], examples.answers[at] if examples.answers else None)
        for at, question in enumerate(examples.questions)
    ]


def untrained_accuracy(examples: Examples, pair_similarity: np.ndarray | None) -> float | None:
    """That of taking the choice which is most like the question. None where it is not known."""
    if pair_similarity is None or not examples.answers:
        return None
    guesses = [
        Prediction(question, pair_similarity[examples.pairs(np.array([at]))], examples.answers[at])
        for at, question in enumerate(examples.questions)
    ]
    return summarize(guesses)["accuracy"]


def require_layout(params: ModelParams, contexts: Contexts) -> None:
    if contexts.layout != params.lm.layout:
        raise KegclError(f"lm.layout: the contexts are for {contexts.layout}; run `dvc repro`")
    if contexts._states_facts != bool(params.context.facts):
        raise KegclError("context.facts: the contexts were made under another; run `dvc repro`")


def _require_schema(model: KegclModel, subgraphs: Subgraphs) -> None:
    trained, given = model.schema, subgraphs.schema
    if model.params.graph.relations == "words":
        given = replace(given, relations=trained.relations)
    if other := [name for name, value in vars(trained).items() if value != getattr(given, name)]:
        raise KegclError(
            f"the subgraphs differ from the model's in their {' and '.join(other)}; prepare them "
            "as its own were, or train it again"
        )
