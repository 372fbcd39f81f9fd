"""Questions and their answer key, stored apart so that preprocessing cannot read the answers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa

from kegcl._io.artifacts import TableFormat

SPLITS = ("train", "dev", "test")
#: The split of every question that has no answer.
UNLABELLED = "unlabelled"

_QUESTIONS = TableFormat(
    "questions",
    1,
    pa.schema(
        {
            "id": pa.string(),
            "text": pa.string(),
            "choices": pa.list_(pa.string()),
            "labels": pa.list_(pa.string()),
            "concept": pa.string(),
            "passage": pa.string(),
            "split": pa.string(),
        }
    ),
)
_ANSWERS = TableFormat("answers", 1, pa.schema({"id": pa.string(), "answer": pa.int32()}))


@dataclass(frozen=True, kw_only=True)
class Question:
    """A multiple-choice question, without its answer."""

    id: str = ""
    text: str
    choices: list[str]
    #: What the source calls each choice: A, B, ...
    labels: list[str] = field(default_factory=list)
    #: CommonsenseQA's `question_concept`.
    concept: str | None = None
    passage: str | None = None
    split: str | None = None


def save_questions(path: Path, questions: Sequence[Question]) -> None:
    _QUESTIONS.write(path, [_QUESTIONS.from_rows(map(asdict, questions))])


def load_questions(path: Path) -> list[Question]:
    table, _ = _QUESTIONS.read(path)
    return [Question(**row) for row in table.to_pylist()]


def save_answers(path: Path, answers: Mapping[str, int]) -> None:
    """Store the position of the right choice for each question id."""
    _ANSWERS.write(path, [_ANSWERS.table({"id": list(answers), "answer": list(answers.values())})])


def load_answers(path: Path) -> dict[str, int]:
    table, _ = _ANSWERS.read(path)
    return dict(zip(table["id"].to_pylist(), table["answer"].to_pylist(), strict=True))
