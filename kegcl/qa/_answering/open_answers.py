"""Answering without choices: first one member of every group of candidates, then the best group."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from kegcl.knowledge.terms import term_text
from kegcl.qa._data.predictions import OpenPrediction, Prediction
from kegcl.qa._data.questions import Question
from kegcl.qa._prepare.candidates import Candidates
from kegcl.qa._prepare.topics import named
from kegcl.qa._reading.choices import MAX_CHOICES

_MEMBERS, _RUNNERS_UP = 10, 4

_Score = Callable[[Sequence[Question]], list[Prediction]]


def open_predictions(
    questions: Sequence[Question], candidates: Sequence[Candidates], score: _Score
) -> list[Prediction]:
    """Each with the last pass's candidates as its choices, best first. There may be none."""
    firsts = [[*dict.fromkeys(group[0] for group in each.groups)] for each in candidates]
    finalists = []
    for own, concepts, scores in zip(
        candidates, firsts, _scores(questions, candidates, firsts, score), strict=True
    ):
        ranked = [concepts[at] for at in np.argsort(-scores, kind="stable")[: 1 + _RUNNERS_UP]]
        members = next((group[:_MEMBERS] for group in own.groups if group[0] == ranked[0]), [])
        finalists.append([*dict.fromkeys(members + ranked)])
    predictions = []
    for at, scores in enumerate(_scores(questions, candidates, finalists, score)):
        order = np.argsort(-scores, kind="stable")
        question = candidates[at].question(questions[at], [finalists[at][each] for each in order])
        predictions.append(Prediction(question, scores[order], None))
    return predictions


def marked(
    prediction: Prediction, candidates: Candidates, answers: tuple[str, ...] | None
) -> OpenPrediction:
    """With names as labels, since letters would say nothing in a file of predictions."""
    graph, choices = candidates.graph, prediction.question.choices
    right = {term_text(graph.concepts[each]) for each in named(graph, answers or ())}
    position = next((at for at, text in enumerate(choices) if text in right), None)
    found = OpenPrediction(
        replace(prediction.question, labels=choices), prediction.scores, position
    )
    found.answers = answers
    return found


def _scores(
    questions: Sequence[Question],
    candidates: Sequence[Candidates],
    concepts: list[list[int]],
    score: _Score,
) -> list[np.ndarray]:
    passes = [
        [
            own.question(question, each[at : at + MAX_CHOICES])
            for at in range(0, len(each), MAX_CHOICES)
        ]
        for question, own, each in zip(questions, candidates, concepts, strict=True)
    ]
    asked = [
        replace(one, id=str(at)) for at, one in enumerate(one for each in passes for one in each)
    ]
    scored = iter(score(asked) if asked else [])
    none = np.empty(0, np.float32)
    return [
        np.concatenate([none, *(one.scores for one in islice(scored, len(each)))])
        for each in passes
    ]
