"""Which of a run's dev mistakes the graph could tell from the right answer, by a direct edge.

Run it in the project of a run with edges. With no argument it reads that run's predictions, and
otherwise those of the files named, such as a control's.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from kegcl import paths
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import normalize_term
from kegcl.qa._data.predictions import Prediction, load_scores
from kegcl.qa._data.questions import load_answers, load_questions

#: By whether the answer, and the choice that was taken, have an edge to `question_concept`.
_KINDS = {
    (True, True): "both are linked",
    (True, False): "only the answer is linked",
    (False, True): "only the wrong choice is linked",
    (False, False): "neither is linked",
}


def main(predictions: Annotated[list[Path] | None, typer.Argument()] = None) -> None:
    graph, answers = KnowledgeGraph.load(paths.GRAPH), load_answers(paths.ANSWERS)
    dev = [each for each in load_questions(paths.QUESTIONS) if each.split == "dev"]
    for path in predictions or [paths.PREDICTIONS]:
        scores = load_scores(path)
        kinds = mistakes(graph, [Prediction(at, scores[at.id], answers[at.id]) for at in dev])
        print(f"{path}: {sum(kinds.values())} mistakes among {len(dev)} questions")
        for kind, count in kinds.items():
            print(f"  {kind}: {count}, or {100 * count / len(dev):.1f} points")


def mistakes(graph: KnowledgeGraph, predictions: Sequence[Prediction]) -> Mapping[str, int]:
    kinds: Counter[str] = Counter()
    for each in predictions:
        if each.answer is not None and not each.correct:
            near = _neighbours(graph, each.question.concept or "")
            answer, taken = (each.question.choices[at] for at in (each.answer, each.choice))
            kinds[_KINDS[normalize_term(answer) in near, normalize_term(taken) in near]] += 1
    return {kind: kinds[kind] for kind in _KINDS.values()}


def _neighbours(graph: KnowledgeGraph, phrase: str) -> set[str]:
    number = graph._numbers.get(normalize_term(phrase), -1)
    ends = np.concatenate([graph.tail[graph.head == number], graph.head[graph.tail == number]])
    return {graph.concepts[each] for each in ends}


if __name__ == "__main__":
    typer.run(main)
