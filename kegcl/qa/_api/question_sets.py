"""Questions with their answers and splits, from a file or from a program."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from kegcl._io.reading.records import Record
from kegcl._io.reading.splits import split_name
from kegcl.errors import InputError, KegclError, Place
from kegcl.params import Params, QuestionParams
from kegcl.presets import load_preset
from kegcl.qa._api.sources import source_path
from kegcl.qa._data.questions import SPLITS, UNLABELLED, Question
from kegcl.qa._reading.choices import listed_answers
from kegcl.qa._reading.datasets import complete_splits, joined_splits, read_dataset
from kegcl.qa._reading.question_files import QuestionRow, read_question_file, read_question_rows
from kegcl.qa._reading.typed_questions import checked_question


@dataclass(frozen=True, repr=False)
class QuestionSet:
    """Questions, and apart from them their answers."""

    #: Each has a `split`: "train", "dev", "test", or "unlabelled" if it has no answer.
    questions: list[Question]
    #: The position of the right choice, by the question's id. For a question whose `choices` are
    #: empty, a tuple of the names that count as its answer.
    answers: dict[str, Any] = field(default_factory=dict)

    def split(self, name: str) -> list[Question]:
        """The questions of one split."""
        return [each for each in self.questions if each.split == checked_split(name)]

    def __repr__(self) -> str:
        sizes = (f"{len(self.split(name)):,} {name}" for name in (*SPLITS, UNLABELLED))
        return f"QuestionSet({', '.join(sizes)})"


def read_questions(source: Any = None, params: Params | None = None) -> QuestionSet:
    """Read and split questions, by the rules of the `read_questions` stage.

    `source` is a file or a folder; rows, as a list of dicts, a DataFrame or a Hugging Face
    `Dataset`; a mapping from splits to rows, such as a `DatasetDict`; a list of `Question`; or a
    `QuestionSet`. By default it is the parameters' `sources.questions`. `params.questions` says
    which column is which, and what share is held out for a split that is not given.
    """
    if not isinstance(params := load_preset("custom") if params is None else params, Params):
        raise KegclError(f"read_questions takes the questions, and then Params, got {params!r:.40}")
    if source is None:
        source = source_path(params, "questions")
    if isinstance(source, str | PathLike):
        return QuestionSet(
            *read_dataset(params.dataset, Path(source).expanduser(), params.questions)
        )
    if isinstance(source, Mapping):
        given = _rows_by_split(source, params.questions)
    else:
        given, rows = {}, unsplit_rows(source, "questions", params.questions)
        if all(row.question.split for row in rows):  # they were split before
            return QuestionSet(*joined_splits((_split_of(row), [row]) for row in rows))
        for row in rows:
            given.setdefault(_split_of(row), []).append(row)
    return QuestionSet(*joined_splits(complete_splits(given, params.questions).items()))


def checked_split(name: str) -> str:
    if name not in (*SPLITS, UNLABELLED):
        raise KegclError(f"split must be one of {', '.join(SPLITS)} or {UNLABELLED}, got {name!r}")
    return name


def _rows_by_split(
    source: Mapping[Any, Any], params: QuestionParams
) -> dict[str, list[QuestionRow]]:
    given: dict[str, list[QuestionRow]] = {}
    for name, rows in source.items():
        try:
            split = split_name(Record({}, Place(Path("questions"))), str(name)) or "train"
        except InputError:
            raise KegclError(
                f"a mapping must be from train, dev and test to rows, but has {name!r:.40}; give "
                "one question in a list, and columns as a DataFrame"
            ) from None
        if split in given:
            raise KegclError(f"the {split} split is given twice")
        given[split] = unsplit_rows(
            rows, str(name), params, id_prefix=f"{name}-" * (len(source) > 1)
        )
    return given


def unsplit_rows(
    source: Any, name: str, params: QuestionParams, id_prefix: str = ""
) -> list[QuestionRow]:
    """Of one file, or of rows in memory. Messages call those `name`."""
    if isinstance(source, str | PathLike):
        options: dict[str, Any] = {"passage_field": params.passage_field, "columns": params.columns}
        return read_question_file(Path(source).expanduser(), id_prefix=id_prefix, **options)
    if (
        isinstance(source, Iterable)
        and not hasattr(source, "shape")
        and not isinstance(source, Mapping)
    ):
        source = list(source)
        if any(isinstance(each, Question) for each in source):
            source = QuestionSet(source)
    if isinstance(source, QuestionSet):
        return _typed_rows(source, name, id_prefix)
    if isinstance(source, Mapping) or not (isinstance(source, list) or hasattr(source, "shape")):
        raise KegclError(f"{name} must be a file, a list of rows or a table, got {source!r:.40}")
    return read_question_rows(source, name, params, id_prefix=id_prefix)


def _typed_rows(given: QuestionSet, name: str, id_prefix: str) -> list[QuestionRow]:
    rows = []
    for at, each in enumerate(given.questions, 1):
        question, place = checked_question(each, at, id_prefix), Place(Path(name), row=at)
        answer = given.answers.get(question.id)
        if not question.choices:
            if isinstance(answer, Integral):
                raise InputError(place, "a question without choices needs names as its answer")
            names = list(answer) if isinstance(answer, tuple) else answer
            answer = listed_answers(Record({}, place), names) or None
        elif answer is not None and not (
            isinstance(answer, Integral) and 0 <= int(answer) < len(question.choices)
        ):
            problem = f"the answer must be a position from 0 to {len(question.choices) - 1}"
            raise InputError(place, f"{problem}, got {answer!r:.40}")
        rows.append(QuestionRow(question, answer, place))
    if not rows:
        raise KegclError(f"{name}: holds no questions")
    if unknown := given.answers.keys() - {row.question.id for row in rows}:
        raise KegclError(
            f"{name}: no question has the id {min(unknown, key=str)!r:.40}, which has an answer"
        )
    return rows


def _split_of(row: QuestionRow) -> str:
    if row.question.split in (None, UNLABELLED):
        return "train"
    return split_name(Record({}, row.place), row.question.split) or "train"
