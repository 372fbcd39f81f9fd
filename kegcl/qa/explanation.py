"""Explaining an answer by the paths without which its score falls most."""

import numpy as np
from scipy.special import softmax

from kegcl.qa._edge_effects import EdgeEffects
from kegcl.qa.answers import Answer, Explanation, FactPath
from kegcl.qa.evidence import Findings
from kegcl.qa.examples import Examples
from kegcl.qa.model import KegclModel
from kegcl.qa.questions import Question


def new_answer(question: Question, scores: np.ndarray) -> Answer:
    return Answer(question, scores.tolist(), softmax(scores.astype(float)).tolist())


def explain(
    model: KegclModel, findings: Findings, examples: Examples, at: int, *, paths: int
) -> Explanation:
    """Question `at` of both `findings` and `examples`, with up to `paths` paths for each choice."""
    question, evidence = findings.questions[at], findings.evidence(at)
    if model.reasoner is None:
        device = next(model.parameters()).device
        scores = model.score(examples.batch(np.array([at])).to(device)).detach().cpu().numpy()
        return Explanation(new_answer(question, scores), evidence, [[] for _ in question.choices])

    effects = EdgeEffects(model, examples, at)
    alone = np.eye(len(question.choices))
    found = [
        [
            FactPath(
                concepts=[evidence.choices[choice].nodes[node].concept for node in route.nodes],
                facts=[evidence.choices[choice].facts[edge] for edge in route.edges],
                effect=drop,
                probability_without=float(softmax(effects.scores - drop * alone[choice])[choice]),
            )
            for route, drop in routes
        ]
        for choice, routes in enumerate(effects.strongest_routes(paths))
    ]
    return Explanation(new_answer(question, effects.scores), evidence, found)
