"""The reader of question files in AI2's JSON Lines layout."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kegcl._lines import read_json_lines
from kegcl.errors import InputError
from kegcl.qa.questions import Question


class QuestionRow(NamedTuple):
    """A question, the position of its answer if the file gives one, and where it stands."""

    question: Question
    answer: int | None
    path: Path
    line: int


def read_question_file(path: Path, *, passage_field: str | None = None) -> Iterator[QuestionRow]:
    for line, record in read_json_lines(path):
        try:
            question = _question(record, passage_field)
            yield QuestionRow(question, _answer(record, question), path, line)
        except ValueError as error:
            raise InputError(path, str(error), line=line) from None


def _question(record: dict[str, Any], passage_field: str | None) -> Question:
    body = _field(record, "question")
    if not isinstance(body, dict):
        raise ValueError("'question' must be an object with 'stem' and 'choices'")
    choices = _field(body, "choices")
    if not isinstance(choices, list) or not all(isinstance(choice, dict) for choice in choices):
        raise ValueError("'choices' must be a list of objects with 'label' and 'text'")
    if len(choices) < 2:
        raise ValueError(f"a question needs at least 2 choices, found {len(choices)}")
    labels = [_required_text(choice, "label") for choice in choices]
    if len({label.casefold() for label in labels}) < len(labels):
        raise ValueError(f"two choices share a label: {', '.join(labels)}")
    if passage_field and not any(key.casefold() == passage_field.casefold() for key in record):
        raise ValueError(f"no {passage_field!r} field, which questions.passage_field names")
    return Question(
        id=_required_text(record, "id"),
        text=_required_text(body, "stem"),
        choices=[_required_text(choice, "text") for choice in choices],
        labels=labels,
        concept=_text(body, "question_concept"),
        passage=_text(record, passage_field) if passage_field else None,
    )


def _answer(record: dict[str, Any], question: Question) -> int | None:
    key = _text(record, "answerKey")
    if key is None:
        return None
    for position, label in enumerate(question.labels):
        if label.casefold() == key.casefold():
            return position
    raise ValueError(f"answerKey {key!r} is none of the labels {', '.join(question.labels)}")


def _field(record: dict[str, Any], name: str) -> Any:
    values = [value for key, value in record.items() if key.casefold() == name.casefold()]
    if len(values) > 1:
        raise ValueError(f"{name!r} is given twice, in different letter case")
    return values[0] if values else None


def _text(record: dict[str, Any], name: str) -> str | None:
    value = _field(record, name)
    if isinstance(value, bool | list | dict):
        raise ValueError(f"{name!r} must be text, got {value!r:.40}")
    if value is None:
        return None
    return " ".join(unicodedata.normalize("NFC", str(value)).split()) or None


def _required_text(record: dict[str, Any], name: str) -> str:
    text = _text(record, name)
    if text is None:
        raise ValueError(f"{name!r} is missing or empty")
    return text
