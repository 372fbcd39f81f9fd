"""Whether a model reads facts: reworded questions about an invented graph, before and after a swap.

All names are made-up words of one form, and a question's four choices are all linked to its topic.
The swap hands each topic's tails on to other relations, so every question gets another answer.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, Literal

import typer
from ruamel.yaml import YAML

import kegcl
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._generating.names import Names

#: For each topic, the tail of each of its relations.
World = dict[str, dict[str, str]]

_KINDS: dict[str, dict[str, list[str]]] = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
_WORDINGS = {relation: each for kind in _KINDS.values() for relation, each in kind.items()}


def main(model: str, split: Literal["dev", "test"] = "dev", topics: int = 10) -> None:
    """With TOPICS things of each kind. Choose on dev: test has other wordings and names."""
    for label, answerer, wordings in trials(model, split, topics):
        kept, other = (kegcl.evaluate(answerer, rows) for rows in wordings)
        marks = [*kept.predictions["correct"], *other.predictions["correct"]]
        print(
            f"{label}: {fmean(marks):.1%} of {len(marks)} {split} questions; {kept.accuracy:.1%} "
            f"with the relation's word and {other.accuracy:.1%} without"
        )


def trials(
    model: str | Path, split: str, topics: int = 10
) -> Iterator[tuple[str, Answerer, list[list[dict[str, Any]]]]]:
    """For each graph, the model with it, and questions with the relation's word and without."""
    world, first = _world(topics, Random(split)), 0 if split == "dev" else 2
    for label, facts in (("invented", world), ("swapped", _swapped(world))):
        with TemporaryDirectory() as scratch:
            answerer = kegcl.load(model, graph=_written(facts, Path(scratch) / "graph.jsonl"))
        yield label, answerer, [list(_rows(facts, at)) for at in (first, first + 1)]


def _world(topics: int, draw: Random) -> World:
    """Tails are shared between topics, so that there are routes of two facts too."""
    names = Names(draw)
    tails = [names.new("place") for _ in range(6 * topics)]
    return {
        names.new("place"): dict(zip(kind, draw.sample(tails, len(kind)), strict=True))
        for kind in _KINDS.values()
        for _ in range(topics)
    }


def _swapped(world: World) -> World:
    def rotated(facts: dict[str, str]) -> dict[str, str]:
        first, *rest = facts.values()
        return dict(zip(facts, [*rest, first], strict=True))

    return {topic: rotated(facts) for topic, facts in world.items()}


def _written(world: World, path: Path) -> Path:
    rows = (
        {"head": topic, "relation": relation, "tail": tail}
        for topic, facts in world.items()
        for relation, tail in facts.items()
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def _rows(world: World, wording: int) -> Iterator[dict[str, Any]]:
    draw = Random(wording)
    for topic, facts in world.items():
        for relation, tail in facts.items():
            choices = draw.sample([each for each in facts.values() if each != tail], 3)
            choices.insert(draw.randrange(4), tail)
            question = _WORDINGS[relation][wording].replace("X", topic)
            yield {"question": question, "choices": choices, "answer": tail}


if __name__ == "__main__":
    typer.run(main)
