"""The concepts that each question and its choices mention."""

from collections.abc import Sequence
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
    return [
        Grounding(
            row["id"],
            [Mention(**mention) for mention in row["question"]],
            [[Mention(**mention) for mention in choice] for choice in row["choices"]],
        )
        for row in table.to_pylist()
    ]
