"""The reader of question files, in AI2's layout, Hugging Face's, or with a column a choice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kegcl._io.param_files import parse_params
from kegcl._io.reading.lines import read_lines
from kegcl._io.reading.records import clean_text
from kegcl._io.reading.tables import class_names, read_rows, read_table
from kegcl._runtime.messages import listed, note, warn
from kegcl.errors import InputError, Place
from kegcl.params import QuestionParams, _QuestionColumns
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.answer_keys import answer_positions, with_class_names
from kegcl.qa._reading.choices import (
    MAX_CHOICE_CHARACTERS,
    MAX_CHOICES,
    choice_letters,
    without_own_labels,
)
from kegcl.qa._reading.fields import (
    MAX_PASSAGE_CHARACTERS,
    MAX_QUESTION_CHARACTERS,
    QuestionFields,
    ReadRow,
)

__all__ = [
    "MAX_CHOICES",
    "MAX_CHOICE_CHARACTERS",
    "MAX_PASSAGE_CHARACTERS",
    "MAX_QUESTION_CHARACTERS",
    "QuestionRow",
    "choice_letters",
    "read_question_file",
    "require_distinct_ids",
]


class QuestionRow(NamedTuple):
    """A question, the position of its answer if the file gives one, and where it stands.

    For a question without choices, the answer is a tuple of the names that count.
    """

    question: Question
    answer: Any
    place: Place


def read_question_file(
    path: Path,
    *,
    passage_field: str | None = None,
    id_prefix: str = "",
    columns: Mapping[str, Any] | _QuestionColumns | None = None,
) -> list[QuestionRow]:
    """Every question of a file. One without an id gets `id_prefix`, "row" and its position.

    `columns` says which field is which, as `questions.columns` does.
    """
    if not isinstance(columns, _QuestionColumns):
        columns = parse_params(_QuestionColumns, columns or {}, origin=Path("columns"))
    return _read_questions(path, path, passage_field, id_prefix, columns)


def read_question_rows(
    rows: Any, name: str, params: QuestionParams, *, id_prefix: str = ""
) -> list[QuestionRow]:
    """As `read_question_file`, for rows in memory. Messages call them `name`."""
    columns, origin = params.columns or _QuestionColumns(), Path(name)
    if columns.answer_file:
        raise InputError(
            origin, "questions.columns.answer_file is for files; name the answer's column"
        )
    return _read_questions(rows, origin, params.passage_field, id_prefix, columns)


def _read_questions(
    source: Any,
    path: Path,
    passage_field: str | None,
    id_prefix: str,
    columns: _QuestionColumns,
) -> list[QuestionRow]:
    fields = QuestionFields(columns, passage := columns.passage or passage_field)
    is_file = source is path
    table = read_table(path, fields.columns) if is_file else read_rows(source, path, fields.columns)
    records = enumerate(table, 1)
    read = _unprefixed([fields.read(each, f"{id_prefix}row{at}") for at, each in records], path)
    if not read:
        raise InputError(path, "holds no questions")
    if passage and not any(each.question.passage for each in read):
        key = "questions.columns" if columns.passage else "questions.passage_field"
        raise InputError(path, f"no row has a {passage!r} field, which {key} names")
    _report_fields(path, fields, columns)

    chosen = [each for each in read if each.question.choices]
    questions, places = [each.question for each in chosen], [each.place for each in chosen]
    reading = "texts" if columns.distractors else columns.answers_are
    if columns.answer_file:
        positions = _answers_beside(path, columns.answer_file, questions, reading)
    else:
        keys = _answer_columns(chosen, fields)
        if reading not in ("from 0", "from 1"):
            keys = with_class_names(questions, keys, class_names(source))
        positions = answer_positions(questions, places, keys, reading)
    position = iter(positions)
    rows = [
        QuestionRow(
            row.question, next(position) if row.question.choices else row.names or None, row.place
        )
        for row in read
    ]
    require_distinct_ids(rows)
    return rows


def require_distinct_ids(rows: list[QuestionRow]) -> None:
    seen: dict[str, QuestionRow] = {}
    for row in rows:
        first = seen.setdefault(row.question.id, row)
        if first is not row:
            raise InputError(row.place, f"id {row.question.id!r} is already used at {first.place}")


def _unprefixed(rows: list[ReadRow], path: Path) -> list[ReadRow]:
    """Without the labels in the choices' texts, if every choice of the file starts with its own."""
    changed = []
    for row in rows:
        if not (texts := without_own_labels(row.question.labels, row.question.choices)):
            return rows
        bare = dict(zip(row.question.choices, texts, strict=True))
        answers = {column: key and bare.get(key, key) for column, key in row.answers.items()}
        changed.append(ReadRow(replace(row.question, choices=texts), answers, row.place))
    # One question's choices may be A. Smith and B. Jones.
    if len(rows) == 1 and all(text[1:2] == "." for text in rows[0].question.choices):
        return rows
    if changed:
        note(f"{path}: each choice starts with its label, which is not read as part of its text")
    return changed


def _report_fields(path: Path, fields: QuestionFields, given: _QuestionColumns) -> None:
    for role in ("id", "concept", "answer", "answers"):
        if (column := getattr(given, role)) and fields.seen.isdisjoint(fields.names[role]):
            if role in ("id", "concept"):
                raise InputError(path, f"no row has a {column!r} field, which is to be the {role}")
            note(f"{path}: no row has a {column!r} field, so the questions have no answers")
    if len(fields.splits) > 1:
        warn(
            f"{path}: its `split` column ({listed(sorted(fields.splits))}) is not read, so test "
            "questions may be trained on. Give each split apart: as a file in one folder, or from "
            'Python as in dict(list(table.groupby("split")))'
        )
    if not fields.names["passage"] and (unread := fields.unread_passages()):
        note(
            f"{path}: not read, though it looks like a passage: {listed(unread)}. If the "
            "questions need it, name it in questions.passage_field"
        )


def _answer_columns(rows: list[ReadRow], fields: QuestionFields) -> dict[str, list[str | None]]:
    """A row that lacks a column's field altogether gives the next one that it has."""
    return {
        name: [row.answers.get(name, next(iter(row.answers.values()), None)) for row in rows]
        for name in fields.names["answer"]
        if name in fields.seen
    }


def _answer_file(path: Path, pattern: str) -> Path:
    """A star in the pattern is the question file's own name."""
    return path.parent / pattern.replace("*", path.name.partition(".")[0])


def _answers_beside(
    path: Path, pattern: str, questions: Sequence[Question], reading: str | None
) -> list[int | None]:
    """From a file with an answer a line."""
    file = _answer_file(path, pattern)
    if not file.exists():
        note(f"{file} does not exist, so the questions of {path.name} have no answers")
        return [None] * len(questions)
    lines = []
    for number, line in read_lines(file):
        lines.append((number, clean_text(line)))
        if len(lines) > len(questions):
            break
    if len(lines) != len(questions):
        count = "more" if len(lines) > len(questions) else f"{len(lines):,}"
        raise InputError(file, f"has {count} answers for {len(questions):,} questions in {path}")
    places = [Place(file, number) for number, _ in lines]
    return answer_positions(questions, places, {"": [key for _, key in lines]}, reading)
