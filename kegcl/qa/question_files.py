"""The reader of question files, in AI2's layout, Hugging Face's, or with a column a choice."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from kegcl._reading.records import Columns, Record, field_key
from kegcl._reading.tables import read_table
from kegcl.errors import InputError, Place
from kegcl.qa._answer_keys import KeyedQuestion, answer_positions
from kegcl.qa.questions import Question

MAX_CHOICES = 100
MAX_QUESTION_CHARACTERS = 10_000
MAX_PASSAGE_CHARACTERS = 100_000
#: Of a choice, and of an id, a label, an answer or a concept.
MAX_CHOICE_CHARACTERS = 1_000

_NAMES = {
    "question": ("question", "questionstem", "stem", "questiontext"),
    "choices": ("choices", "options"),
    "id": ("id", "questionid", "qid"),
    "answer": ("answerkey", "answer", "correctanswer", "correct", "label"),
}
_COLUMNS = Columns(names=_NAMES, required=("question",), anchored=("answer", "id"))
_CHOICE_COLUMN = re.compile(r"(?:choice|option|answer)?([a-z]|[0-9]{1,3})")


class QuestionRow(NamedTuple):
    """A question, the position of its answer if the file gives one, and where it stands."""

    question: Question
    answer: int | None
    place: Place


def read_question_file(
    path: Path, *, passage_field: str | None = None, id_prefix: str = ""
) -> list[QuestionRow]:
    """Every question of a file. One without an id gets `id_prefix`, "row" and its position."""
    keyed = list(_keyed_questions(path, passage_field, id_prefix))
    if not keyed:
        raise InputError(path, "holds no questions")
    if passage_field and not any(each.question.passage for each in keyed):
        problem = f"no row has a {passage_field!r} field, which questions.passage_field names"
        raise InputError(path, problem)
    rows = [
        QuestionRow(each.question, answer, each.place)
        for each, answer in zip(keyed, answer_positions(keyed), strict=True)
    ]
    require_distinct_ids(rows)
    return rows


def require_distinct_ids(rows: list[QuestionRow]) -> None:
    seen: dict[str, QuestionRow] = {}
    for row in rows:
        first = seen.setdefault(row.question.id, row)
        if first is not row:
            raise InputError(row.place, f"id {row.question.id!r} is already used at {first.place}")


def _keyed_questions(
    path: Path, passage_field: str | None, id_prefix: str
) -> Iterator[KeyedQuestion]:
    for position, record in enumerate(read_table(path, _COLUMNS), 1):
        body = record.first(_NAMES["question"])
        if isinstance(body, dict):
            # AI2 nests the stem, the choices and the concept.
            inner = record.nested(body)
            body = inner.first(_NAMES["question"])
            record = Record(record.fields | inner.fields, record.place)
        labels, choices = _choices(record)
        passage = record.fields.get(field_key(passage_field)) if passage_field else None
        question = Question(
            id=_short(record, record.first(_NAMES["id"]), "the id") or f"{id_prefix}row{position}",
            text=record.required_text(body, "the question", limit=MAX_QUESTION_CHARACTERS),
            choices=choices,
            labels=labels,
            concept=_short(record, record.fields.get("questionconcept"), "question_concept"),
            passage=record.text(passage, "the passage", limit=MAX_PASSAGE_CHARACTERS),
        )
        key = _short(record, record.first(_NAMES["answer"]), "the answer")
        yield KeyedQuestion(question, key, record.place)


def _choices(record: Record) -> tuple[list[str], list[str]]:
    """The labels and texts of the choices that are not empty."""
    listed = record.first(_NAMES["choices"])
    pairs = _choice_columns(record) if listed is None else _listed_choices(record, listed)
    labels, texts = [], []
    for label, value in pairs:
        if text := _short(record, value, "a choice"):
            texts.append(text)
            labels.append(record.required_text(label, "a label", limit=MAX_CHOICE_CHARACTERS))
        if len(texts) > MAX_CHOICES:
            raise record.error(f"the question has more choices than the limit of {MAX_CHOICES}")
    if len(texts) < 2:
        raise record.error(f"a question needs at least 2 choices, found {len(texts)}")
    if len({label.casefold() for label in labels}) < len(labels):
        raise record.error(f"two choices share a label: {', '.join(labels):.80}")
    return labels, texts


def _listed_choices(record: Record, listed: Any) -> list[tuple[Any, Any]]:
    if isinstance(listed, list):
        items = [record.nested(each).fields if isinstance(each, dict) else None for each in listed]
        if any(item is not None and "text" not in item for item in items):
            raise record.error("a choice has no 'text' field")
        return [
            (choice_letters(at), each)
            if item is None
            else (item.get("label", choice_letters(at)), item["text"])
            for at, (each, item) in enumerate(zip(listed, items, strict=True))
        ]
    if not isinstance(listed, dict):
        raise record.error(
            f"'choices' must be a list, got {listed!r:.40}; "
            "in CSV, give each choice its own column: A, B, ..."
        )
    fields = record.nested(listed).fields
    if "text" not in fields:
        return list(listed.items())
    labels, texts = fields.get("label"), fields["text"]
    if not (isinstance(labels, list) and isinstance(texts, list) and len(labels) == len(texts)):
        raise record.error("the choices' 'label' and 'text' must be lists of one length")
    return list(zip(labels, texts, strict=True))


def _choice_columns(record: Record) -> list[tuple[str, Any]]:
    try:
        return [(label, record.fields[key]) for label, key in _labelled_keys(tuple(record.fields))]
    except ValueError as error:
        raise record.error(str(error)) from None


@lru_cache(64)
def _labelled_keys(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    """The label and key of each choice column, in the order of the labels."""
    found = [(match[1], key) for key in keys if (match := _CHOICE_COLUMN.fullmatch(key))]
    # Beside choice1 and choice2, a column named "n" is something else.
    found = [(label, key) for label, key in found if label != key] or found
    if not found:
        raise ValueError(
            "no choices; give a 'choices' list, or columns A, B, ... or choice1, choice2, ..."
        )
    found.sort(key=lambda each: each[0].zfill(3))
    labels = [label for label, _ in found]
    runs = (ascii_lowercase, map(str, range(len(found))), map(str, range(1, len(found) + 1)))
    if not any(labels == list(run)[: len(found)] for run in runs):
        names = ", ".join(key for _, key in found)
        raise ValueError(f"the choice columns must run A, B, ... or 1, 2, ...; found {names:.80}")
    return [(label.upper(), key) for label, key in found]


def choice_letters(position: int) -> str:
    """A, B, ..., Z, AA, AB, as a spreadsheet names its columns."""
    rounds, letter = divmod(position, 26)
    return (choice_letters(rounds - 1) if rounds else "") + ascii_lowercase[letter].upper()


def _short(record: Record, value: Any, what: str) -> str | None:
    return record.text(value, what, limit=MAX_CHOICE_CHARACTERS)
