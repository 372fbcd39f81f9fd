"""Questions from a command line or a program, held to the rules of those from a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kegcl._io.reading.records import Record
from kegcl.errors import InputError, KegclError, Place
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.question_files import (
    MAX_CHOICE_CHARACTERS,
    MAX_CHOICES,
    MAX_PASSAGE_CHARACTERS,
    MAX_QUESTION_CHARACTERS,
    choice_letters,
)


def typed_question(
    text: str, choices: Sequence[str] | None, concept: str | None = None, passage: str | None = None
) -> Question:
    """Only None makes it open. An empty list is more likely a mistake."""
    given: Any = [] if choices is None else choices
    question = Question(text=text, choices=given, concept=concept, passage=passage)
    try:
        checked = checked_question(question, 1)
    except InputError as error:
        raise KegclError(error.problem) from None
    if choices is not None and not checked.choices:
        raise KegclError(f"a question needs 2 to {MAX_CHOICES} choices, found 0")
    return checked


def typed_text(text: str) -> str:
    """A question on its own."""
    try:
        record = Record({}, Place(Path()))
        return record.required_text(text, "the question", limit=MAX_QUESTION_CHARACTERS)
    except InputError as error:
        raise KegclError(error.problem) from None


def checked_question(question: Question, number: int, id_prefix: str = "") -> Question:
    """With its texts cleaned, and with `number` as its id and letters as labels if it has none."""
    record = Record({}, Place(Path(f"question {number}")))
    if not isinstance(question, Question):
        raise record.error(f"expected a kegcl.Question, got {question!r:.40}")
    choices, labels = _labelled_choices(question, record)
    if (count := len(choices)) == 1 or count > MAX_CHOICES:
        raise record.error(f"a question needs 2 to {MAX_CHOICES} choices, found {count}")
    labels = labels or list(map(choice_letters, range(count)))
    if len(labels) != count:
        raise record.error(f"there are {len(labels)} labels for {count} choices")
    return replace(
        question,
        id=str(question.id or f"{id_prefix}{number}"),
        text=record.required_text(question.text, "the question", limit=MAX_QUESTION_CHARACTERS),
        choices=[
            record.required_text(text, f"choice {label}", limit=MAX_CHOICE_CHARACTERS)
            for label, text in zip(labels, choices, strict=True)
        ],
        labels=labels,
        concept=record.text(question.concept, "the concept", limit=MAX_CHOICE_CHARACTERS),
        passage=record.text(question.passage, "the passage", limit=MAX_PASSAGE_CHARACTERS),
    )


def _labelled_choices(question: Question, record: Record) -> tuple[list[Any], list[str]]:
    """A mapping is from labels to texts, or is Hugging Face's {"label": [...], "text": [...]}."""
    choices: Any = question.choices
    labels = list(question.labels)
    if isinstance(choices, Mapping):
        by_column = "text" in choices and not isinstance(choices["text"], str)
        labels = labels or list(map(str, choices.get("label", []) if by_column else choices))
        choices = choices["text"] if by_column else choices.values()
    if isinstance(choices, str | bytes):
        raise record.error("the choices must be a list of texts, not one text")
    if not isinstance(choices, Iterable):
        raise record.error(f"the choices must be a list of texts, got {choices!r:.40}")
    return list(choices), labels
