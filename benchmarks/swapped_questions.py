"""How much of a model's dev accuracy comes from its choices alone. Run it in a trained project.

Each set of choices is scored under the text of another question, with its own answer.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import typer

import kegcl
from kegcl import paths
from kegcl.qa._data.questions import Question, load_answers, load_questions


def main(seed: int = 0) -> None:
    dev = [each for each in load_questions(paths.QUESTIONS) if each.split == "dev"]
    rows = swapped(dev, load_answers(paths.ANSWERS), seed)
    accuracy = kegcl.evaluate(kegcl.load(paths.MODEL), rows).accuracy
    print(f"{accuracy:.1%} of {len(rows)} dev questions, each with the text of another")


def swapped(
    questions: Sequence[Question], answers: Mapping[str, int], seed: int
) -> list[dict[str, Any]]:
    order = [questions[at] for at in np.random.default_rng(seed).permutation(len(questions))]
    return [
        {
            "question": other.text,
            "choices": list(own.choices),
            "answer": own.choices[answers[own.id]],
        }
        for own, other in zip(order, order[1:] + order[:1], strict=True)
    ]


if __name__ == "__main__":
    typer.run(main)
