"""Which of a row's fields is which: as the user said, or else by their usual names."""

import re
from collections import Counter
from typing import Any, NamedTuple

from kegcl._io.reading.records import Columns, Record, column_key
from kegcl._io.reading.splits import SPLIT_WORDS
from kegcl._runtime.messages import listed
from kegcl.errors import Place
from kegcl.params import _QuestionColumns
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.choices import (
    CHOICE_COLUMN,
    MAX_CHOICE_CHARACTERS,
    checked_choices,
    choice_columns,
    lettered,
    listed_answers,
    listed_choices,
    shuffled,
)

MAX_QUESTION_CHARACTERS = 10_000
MAX_PASSAGE_CHARACTERS = 100_000

_NAMES = {
    "question": ("question", "questionstem", "stem", "questiontext"),
    "choices": ("choices", "options"),
    "id": ("id", "questionid", "qid"),
    "answer": ("answerkey", "answer", "correctanswer", "correct", "label", "answeridx"),
    "concept": ("questionconcept",),
}
_PASSAGE_NAMES = {
    *("article", "background", "context", "ctx", "document", "paragraph", "passage", "premise"),
    *("abstract", "dialogue", "scenario", "situation", "story", "support", "text"),
}
# These are long too, but give the answer away or repeat the question.
_NO_PASSAGE = re.compile("exp$|explanation|rationale|reason|solution|answer|fact|question")
_WORDS_OF_A_PASSAGE = 15
_REMEDY = (
    "say which column is which in questions.columns or --columns, by name or position, "
    "such as {question: 1, choices: [2, 3, 4, 5], answer: 6}"
)


class ReadRow(NamedTuple):
    question: Question
    #: What each column that may hold the answer says.
    answers: dict[str, str | None]
    place: Place
    #: For a question without choices, the names that count as its answer.
    names: tuple[str, ...] = ()


class QuestionFields:
    """Reads one file's rows, and keeps count of the fields that it passes over."""

    def __init__(self, given: _QuestionColumns, passage: str | int | None) -> None:
        roles = {
            "passage": passage,
            **given.model_dump(include={"answer", "answers", "id", "concept"}),
        }
        single = {role: (column_key(each),) for role, each in roles.items() if each}
        self._parts, self._choices, self._distractors = (
            list(map(column_key, each or []))
            for each in (given.question, given.choices, given.distractors)
        )
        many = [*self._parts, *self._choices, *self._distractors]
        taken = {*many, *(key for role, (key,) in single.items() if role != "passage")}
        usual = {role: tuple(n for n in names if n not in taken) for role, names in _NAMES.items()}
        self.names = usual | {"passage": (), "answers": ("answers",)} | single
        if given.answer_file:
            self.names["answer"] = ()
        self._known = {*many, *(name for names in self.names.values() for name in names)}
        self._taken = taken
        self.columns = Columns(
            names=self.names | {f"given {key}": (key,) for key in many},
            required=(*(["question"] * (not self._parts)), *(f"given {key}" for key in many)),
            anchored=("answer", "id"),
            header=given.header,
            is_header=_is_header,
            reads=lambda key: key == "split" or CHOICE_COLUMN.fullmatch(key),
            remedy=_REMEDY,
        )
        #: Every key that some row has.
        self.seen: set[str] = set()
        #: The splits that a `split` column names.
        self.splits: set[str] = set()
        self._unread_words: Counter[str] = Counter()
        self._rows, self._starts_open = 0, False

    def read(self, record: Record, default_id: str) -> ReadRow:
        body = record.first(self._parts[:1] or self.names["question"])
        if isinstance(body, dict):
            # AI2 nests the stem, the choices and the concept.
            inner = record.nested(body)
            body = inner.first(_NAMES["question"])
            record = Record(record.fields | inner.fields, record.place)
        parts = [body, *(record.fields.get(key) for key in self._parts[1:])]
        if len(parts) > 1:
            texts = (record.text(at, "the question", limit=MAX_QUESTION_CHARACTERS) for at in parts)
            body = " ".join(filter(None, texts))
        text = record.required_text(body, "the question", limit=MAX_QUESTION_CHARACTERS)
        answers, labels, choices, used, names = (
            {},
            list[str](),
            list[str](),
            list[str](),
            tuple[str, ...](),
        )
        if self._is_open(record):
            self._starts_open |= not self._rows
            names = listed_answers(record, record.first((*self.names["answers"], "answer")))
        else:
            keys = [name for name in self.names["answer"] if name in record.fields]
            answers = {key: _short(record, record.fields[key], "the answer") for key in keys[:1]}
            # Another column of such a name may be about something else, and of any type.
            answers |= {key: _lenient(record, record.fields[key]) for key in keys[1:]}
            pairs, used = self._choice_pairs(record, text, next(iter(answers.values()), None))
            labels, choices = checked_choices(record, pairs)
        passage = record.first(self.names["passage"])
        self._count_unread(record, used)
        question = Question(
            id=_short(record, record.first(self.names["id"]), "the id") or default_id,
            text=text,
            choices=choices,
            labels=labels,
            concept=_short(record, record.first(self.names["concept"]), "question_concept"),
            passage=record.text(passage, "the passage", limit=MAX_PASSAGE_CHARACTERS),
        )
        return ReadRow(question, answers, record.place, names)

    def _is_open(self, record: Record) -> bool:
        """Without `answers`, only where no field could hold choices, in a file that starts so."""
        others = [key for key in record.fields if key and key not in self.names["answers"]]
        lists = record.first(self.names["choices"])
        has_choices = lists not in (None, "", []) or any(
            CHOICE_COLUMN.fullmatch(key)
            and key not in self._taken
            and record.fields[key] not in (None, "")
            for key in others
        )
        if has_choices or self._choices or self._distractors:
            return False
        if self.names["answers"][0] in record.fields:
            return True
        plain = {*self._parts, "answer", "split"}.union(
            *(self.names[role] for role in ("question", "id", "concept", "passage"))
        )
        return plain.issuperset(others) and (self._starts_open or not self._rows)

    def unread_passages(self) -> list[str]:
        return [
            key
            for key, words in self._unread_words.items()
            if key in _PASSAGE_NAMES
            or (words >= _WORDS_OF_A_PASSAGE * self._rows and not _NO_PASSAGE.search(key))
        ]

    def _choice_pairs(
        self, record: Record, question: str, answer: str | None
    ) -> tuple[list[tuple[Any, Any]], list[str]]:
        """Labels and values, and the keys that they came from where those were not known."""
        if self._distractors:
            if not answer:
                raise record.error("the right answer is missing or empty, so a choice is too")
            values = [record.fields.get(key) for key in self._distractors]
            wrong = [each for v in values for each in (v if isinstance(v, list) else [v])]
            texts = filter(None, (_short(record, each, "a choice") for each in wrong))
            return lettered(shuffled(question, [answer, *texts])), []
        if len(self._choices) > 1:
            return lettered(map(record.fields.get, self._choices)), []
        if (choices := record.first(self._choices or self.names["choices"])) is not None:
            return listed_choices(record, choices), []
        try:
            found = choice_columns(tuple(key for key in record.fields if key not in self._taken))
        except ValueError as error:
            fields = listed(record.fields, most=30)
            raise record.error(f"{error}. Of {fields}, {_REMEDY}") from None
        return [(label, record.fields[key]) for label, key in found], [key for _, key in found]

    def _count_unread(self, record: Record, used: list[str]) -> None:
        self._rows += 1
        self.seen.update(record.fields)
        named = str(record.fields.get("split")).strip().casefold()
        self.splits.update(split for split, words in SPLIT_WORDS.items() if named in words)
        for key, value in record.fields.items():
            if key not in self._known and key not in used:
                self._unread_words[key] += _word_count(value)


def _word_count(value: Any, depth: int = 2) -> int:
    if depth and isinstance(value, list | dict):
        within = value.values() if isinstance(value, dict) else value
        return sum(_word_count(each, depth - 1) for each in within)
    return value.count(" ") if isinstance(value, str) else 0


def _is_header(keys: list[str]) -> bool:
    """It has usual names, or names in a series: A, B, C or wrong1, wrong2."""
    usual = sum(any(key in names for names in _NAMES.values()) for key in keys)
    has_series = any(
        len(key) > 2 and f"{key[:-1]}{following}" in keys
        for key in keys
        for last, following in ("12", "ab")
        if key.endswith(last)
    )
    return usual > 1 or has_series or {"a", "b", "c"} <= {*keys}


def _short(record: Record, value: Any, what: str) -> str | None:
    return record.text(value, what, limit=MAX_CHOICE_CHARACTERS)


def _lenient(record: Record, value: Any) -> str | None:
    is_plain = isinstance(value, str | int | float) and len(str(value)) <= MAX_CHOICE_CHARACTERS
    return _short(record, value, "the answer") if is_plain else None
