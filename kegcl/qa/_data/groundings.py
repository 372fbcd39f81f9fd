"""The concepts that each question and its choices mention."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl.knowledge.graph import Mention

_MENTIONS = pa.list_(pa.struct(dict.fromkeys(Mention._fields, pa.int32())))
_GROUNDINGS = TableFormat(
    "groundings",
    1,
    pa.schema({"id": pa.string(), "question": _MENTIONS, "choices": pa.list_(_MENTIONS)}),
)


class Grounding(NamedTuple):
    id: str
    question: list[Mention]
    choices: list[list[Mention]]

    def concepts(self, choice: int) -> tuple[list[int], list[int]]:
        """Va, the choice's concepts, and Vq, the question's less Va, each by id."""
        answer = {mention.concept for mention in self.choices[choice]}
        return sorted(answer), sorted({mention.concept for mention in self.question} - answer)


def save_groundings(path: Path, groundings: Sequence[Grounding]) -> None:
    _GROUNDINGS.write(path, [_GROUNDINGS.from_rows(each._asdict() for each in groundings)])


def load_groundings(path: Path) -> list[Grounding]:
    table, _ = _GROUNDINGS.read(path)
    by_question = table["choices"].combine_chunks()
    choices = iter(_mentions(by_question.flatten()))
    return [
        Grounding(name, question, [*islice(choices, count)])
        for name, question, count in zip(
            table["id"].to_pylist(),
            _mentions(table["question"].combine_chunks()),
            by_question.value_lengths().to_pylist(),
            strict=True,
        )
    ]


def main_concepts(mentions: Sequence[Mention]) -> list[int]:
    """The concepts that stand for as much of a choice as any does."""
    longest = max((each.end - each.start for each in mentions), default=0)
    return [each.concept for each in mentions if each.end - each.start == longest]


def _mentions(lists: pa.ListArray) -> list[list[Mention]]:
    """By columns, which is several times as fast as making a dictionary of each."""
    fields = (each.to_numpy().tolist() for each in lists.flatten().flatten())
    mentions = map(Mention._make, zip(*fields, strict=True))
    return [[*islice(mentions, count)] for count in lists.value_lengths().to_numpy().tolist()]
