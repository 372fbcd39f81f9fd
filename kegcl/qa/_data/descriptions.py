"""The stored definitions of each question's key concept and of its choices."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from kegcl._io.artifacts import TableFormat


class Definition(NamedTuple):
    """The gloss found for a phrase, with the headword it belongs to and the rule that matched."""

    phrase: str
    headword: str
    rule: str
    text: str


class Description(NamedTuple):
    id: str
    question: Definition | None
    choices: list[Definition | None]


_DEFINITION = pa.struct(dict.fromkeys(Definition._fields, pa.string()))
_DESCRIPTIONS = TableFormat(
    "descriptions",
    1,
    pa.schema({"id": pa.string(), "question": _DEFINITION, "choices": pa.list_(_DEFINITION)}),
)


def description_metrics(descriptions: Sequence[Description]) -> dict[str, Any]:
    return {
        "questions": _coverage([each.question for each in descriptions]),
        "choices": _coverage([choice for each in descriptions for choice in each.choices]),
    }


def _coverage(definitions: list[Definition | None]) -> dict[str, float]:
    rules = Counter(definition.rule for definition in definitions if definition)
    return {
        "coverage": rules.total() / len(definitions),
        "by_head_word": rules["head_word"] / len(definitions),
    }


def save_descriptions(path: Path, descriptions: Sequence[Description]) -> None:
    _DESCRIPTIONS.write(path, [_DESCRIPTIONS.from_rows(each._asdict() for each in descriptions)])


def load_descriptions(path: Path) -> list[Description]:
    def definition(fields: dict[str, str] | None) -> Definition | None:
        return Definition(**fields) if fields else None

    table, _ = _DESCRIPTIONS.read(path)
    return [
        Description(row["id"], definition(row["question"]), list(map(definition, row["choices"])))
        for row in table.to_pylist()
    ]
