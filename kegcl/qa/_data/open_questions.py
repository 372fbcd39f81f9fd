"""Questions without choices, each with the names that count as its answer."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl.qa._data.questions import Question

#: A question, and its answers where they are known.
OpenQuestion = tuple[Question, tuple[str, ...] | None]

_OPEN_QUESTIONS = TableFormat(
    "open questions",
    1,
    pa.schema(
        dict.fromkeys(["id", "text", "concept", "passage", "split"], pa.string())
        | {"answers": pa.list_(pa.string())}
    ),
)


def save_open_questions(path: Path, rows: Iterable[OpenQuestion]) -> None:
    table = _OPEN_QUESTIONS.from_rows(asdict(each) | {"answers": answers} for each, answers in rows)
    _OPEN_QUESTIONS.write(path, [table])


def load_open_questions(path: Path) -> Sequence[OpenQuestion]:
    """None for a project that is older than the file."""
    rows = _OPEN_QUESTIONS.read(path)[0].to_pylist() if path.exists() else []
    answers = [tuple(row.pop("answers") or ()) or None for row in rows]
    return [(Question(**row, choices=[]), each) for row, each in zip(rows, answers, strict=True)]
