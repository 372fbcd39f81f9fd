"""Scoring questions."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import logsumexp

from kegcl._progress import progress
from kegcl.qa.examples import Examples
from kegcl.qa.model import KegclModel
from kegcl.qa.questions import Question
from kegcl.training.processes import Process, from_all, this_process


class Prediction(NamedTuple):
    """A question, a score for each of its choices, and the right one's position if known."""

    question: Question
    scores: np.ndarray
    answer: int | None

    @property
    def choice(self) -> int:
        return int(self.scores.argmax())

    @property
    def correct(self) -> bool | None:
        """A repeated choice is right under either label: no model can tell the two apart."""
        choices = self.question.choices
        if self.answer is None:
            return None
        return choices[self.choice] == choices[self.answer]


@torch.inference_mode()
def predict(
    model: KegclModel, examples: Examples, *, batch_size: int, together: bool = False
) -> list[Prediction]:
    """Score in float32, in which batch mates change a score by rounding alone.

    With `together`, all processes of a run call this. They divide the work, and each gets it all.
    """
    if model.training:  # switching visits every layer, which shows in the time of one answer
        model.eval()
    device = next(model.parameters()).device
    scores: dict[int, np.ndarray] = {}
    rank, processes = this_process() if together else Process()
    batches = examples.plan(math.ceil(batch_size / processes), shuffle_seed=None)[rank::processes]
    for members in progress(batches, label="Scoring", unit="batches"):
        flat = model.score(examples.batch(members).to(device)).cpu()
        parts = flat.split([len(examples.questions[at].choices) for at in members])
        scores.update(zip(members, (part.numpy() for part in parts), strict=True))
    if together:
        scores = {at: each for part in from_all(scores) for at, each in part.items()}
    return [
        Prediction(question, scores[at], examples.answers[at] if examples.answers else None)
        for at, question in enumerate(examples.questions)
    ]


def summarize(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy, as a fraction, and mean cross-entropy, over the questions that have answers."""
    marked = [each for each in predictions if each.answer is not None]
    return {
        "accuracy": fmean(bool(each.correct) for each in marked),
        "loss": fmean(logsumexp(each.scores) - each.scores[each.answer] for each in marked),
    }
