"""A task's examples, and how they are stored."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from kegcl._io.artifacts import TableFormat

_EXAMPLES = TableFormat(
    "task examples",
    1,
    pa.schema(
        {
            "id": pa.string(),
            "split": pa.string(),
            "texts": pa.list_(pa.string()),
            "label": pa.string(),
            "groups": pa.list_(pa.string()),
            "place": pa.string(),
        }
    ),
)
#: The splits that only the analyses score.
ANALYSED = ("hans", "diagnostics")


class Example(NamedTuple):
    id: str
    split: str
    texts: list[str]
    #: A class, or a number as text. None where the source gives none.
    label: str | None
    #: The rows of an analysis that it counts in.
    groups: list[str]
    #: Its file and line.
    place: str


class Task(NamedTuple):
    examples: list[Example]
    #: Empty for regression.
    classes: list[str]
    #: The first chooses the best epoch.
    metrics: list[str]

    @property
    def text_count(self) -> int:
        return len(self.examples[0].texts)

    def split(self, name: str) -> list[Example]:
        return [each for each in self.examples if each.split == name]

    def save(self, path: Path) -> None:
        table = _EXAMPLES.from_rows(each._asdict() for each in self.examples)
        _EXAMPLES.write(path, [table], classes=self.classes, metrics=self.metrics)

    @classmethod
    def load(cls, path: Path) -> "Task":
        table, header = _EXAMPLES.read(path)
        examples = [Example(**row) for row in table.to_pylist()]
        return cls(examples, header["classes"], header["metrics"])
