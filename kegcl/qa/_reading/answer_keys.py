"""Which choice each answer names. How a column is read is decided once for its whole file."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from kegcl._runtime.messages import note, warn
from kegcl.errors import InputError, Place
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.choices import choice_letters

# "B", "(b)", "b)", "Choice B", "choice_2", and "2.0" from a column of floats.
_WRITTEN_LABEL = re.compile(r"(?:choice|option|answer)?[ _]*\(?(\w+?)(?:\)|\.0?)?")
# Hugging Face's mark for a hidden answer.
_HIDDEN = "-1"
# A column with one of these names holds no texts, wherever labels fit too.
_LABEL_COLUMNS = ("answerkey", "label")
_MEANINGS = {
    "labels": "the choice's label",
    "texts": "the choice's text",
    "from 0": "a position from 0",
    "from 1": "a position from 1",
}
_REMEDY = "set answers_are in questions.columns or --columns"

_Positions = list[int | None]


def answer_positions(
    questions: Sequence[Question],
    places: Sequence[Place],
    columns: Mapping[str, Sequence[str | None]],
    stated: str | None,
) -> _Positions:
    """The first of `columns` that has any answer decides, and the others settle its doubts.

    `stated` is the reading that the user gave, if any.
    """
    read = [_Column(name, keys, questions, places) for name, keys in columns.items()]
    if not (filled := [each for each in read if any(each.keys)]):
        return [None] * len(questions)
    first, *others = filled
    if stated:
        return first.whole(stated) or first.refuse([stated])
    fitting = first.fitting()
    if not fitting and first is not read[0]:
        note(f"{places[0].path}: {read[0].name!r} is empty, and {first.name!r} names no choices")
        return [None] * len(questions)
    for other in others:
        theirs = other.fitting().values()
        agreed = {name: own for name, own in fitting.items() if any(_agree(own, t) for t in theirs)}
        if fitting and theirs and not agreed:
            warn(f"{places[0].path}: {first.name!r} gives the answers; {other.name!r} disagrees")
        fitting = agreed or fitting
    positions = first.decide(fitting) if fitting else first.labels_or_texts()
    for other in others:
        positions = other.fill(positions)
    return positions


def with_class_names(
    questions: Sequence[Question],
    columns: Mapping[str, list[str | None]],
    names: Mapping[str, Sequence[str]],
) -> dict[str, list[str | None]]:
    """With its classes' names in place of a column's numbers, where those name the choices."""
    decoded = dict(columns)
    for column in columns.keys() & names.keys():
        by_number = {str(at): name for at, name in enumerate(names[column])}
        keys = [by_number.get(key or "") for key in columns[column]]
        pairs = [(question, key) for question, key in zip(questions, keys, strict=True) if key]
        if pairs and all(_first(_by_label(*each), _by_text(*each)) is not None for each in pairs):
            decoded[column] = keys
    return decoded


class _Column:
    def __init__(
        self,
        name: str,
        keys: Sequence[str | None],
        questions: Sequence[Question],
        places: Sequence[Place],
    ) -> None:
        self.name, self._questions, self._places = name, questions, places
        self.keys = [
            None if key == _HIDDEN and key not in question.choices else key
            for key, question in zip(keys, questions, strict=True)
        ]

    def whole(self, reading: str) -> _Positions | None:
        """The positions, if the reading fits every answer."""
        positions: _Positions = []
        for question, key in zip(self._questions, self.keys, strict=True):
            positions.append(_READINGS[reading](question, key) if key else None)
            if key and positions[-1] is None:
                return None
        return positions

    def fitting(self) -> dict[str, _Positions]:
        return {name: positions for name in _READINGS if (positions := self.whole(name))}

    def decide(self, fitting: dict[str, _Positions]) -> _Positions:
        fits_from_0 = False
        if labels := fitting.get("labels"):
            # Among numbered choices, a number is a label.
            fits_from_0 = fitting.pop("from 0", labels) != labels
            fitting.pop("from 1", None)
            if self.name in _LABEL_COLUMNS:
                fitting = {"labels": labels}
        for at, candidates in enumerate(zip(*fitting.values(), strict=True)):
            if len(set(candidates)) > 1:
                raise self._doubt(at, list(fitting))
        if fits_from_0:
            self._say("are read as counted from 1, like the choices, but would also fit from 0")
        if "from 0" in fitting and self._questions[0].labels[0] == "1":
            self._say("are read as counted from 0, since one is 0, though the choices start at 1")
        return next(iter(fitting.values()))

    def fill(self, positions: _Positions) -> _Positions:
        """With this column's answers where there were none, as in two data sets joined."""
        if not any(key and at is None for key, at in zip(self.keys, positions, strict=True)):
            return positions
        fitting = {name: own for name, own in self.fitting().items() if _agree(own, positions)}
        return list(map(_first, positions, self.decide(fitting))) if fitting else positions

    def labels_or_texts(self) -> _Positions:
        """A typed file may mix the two, as long as no answer could be either."""
        by_row = [set(each) - {None} for each in zip(*map(self._each, _MIXED), strict=True)]
        if any(key and not found for key, found in zip(self.keys, by_row, strict=True)):
            return self.refuse(list(_READINGS))
        for at, found in enumerate(by_row):
            if len(found) > 1:
                raise self._doubt(at, _MIXED, "write all answers in one way")
        return [next(iter(found), None) for found in by_row]

    def refuse(self, readings: list[str]) -> _Positions:
        """Name the first answer that the best of the readings fails on."""
        tried = list(map(self._each, readings))
        if len(readings) > 1:
            tried.insert(0, [_first(*each) for each in zip(*map(self._each, _MIXED), strict=True)])
        best = min(tried, key=lambda positions: positions.count(None))
        at = next(at for at, key in enumerate(self.keys) if key and best[at] is None)
        labels = ", ".join(self._questions[at].labels)
        problem = f"the answer {self.keys[at]!r:.40} names none of the choices {labels:.80}"
        stated = f", read as {_MEANINGS[readings[0]]}" * (len(readings) == 1)
        raise InputError(self._places[at], problem + stated)

    def _each(self, reading: str) -> _Positions:
        pairs = zip(self._questions, self.keys, strict=True)
        return [_READINGS[reading](question, key) if key else None for question, key in pairs]

    def _doubt(self, at: int, readings: list[str], remedy: str = "") -> InputError:
        meanings = " or ".join(_MEANINGS[name] for name in readings)
        remedy = remedy or f"{_REMEDY} to {' or '.join(map(repr, readings))}"
        problem = f"the answer {self.keys[at]!r:.40} could be {meanings}"
        return InputError(self._places[at], f"{problem}; {remedy}")

    def _say(self, finding: str) -> None:
        note(f"{self._places[0].path}: the answers {finding}. To say which is meant, {_REMEDY}")


def _agree(one: _Positions, other: _Positions) -> bool:
    return all(a == b or None in (a, b) for a, b in zip(one, other, strict=True))


def _by_label(question: Question, key: str) -> int | None:
    labels, bare = [label.casefold() for label in question.labels], _bare(key)
    found = _first(_index(labels, key.casefold()), _index(labels, bare))
    if found is None and labels[0].isdecimal() and re.fullmatch("[a-z]", bare):
        # Columns choice1, choice2, ... with answers A, B, ...
        return _at_place(question, ord(bare) - ord("a"))
    return found


def _by_text(question: Question, key: str) -> int | None:
    if key in question.choices:
        return question.choices.index(key)
    alike = {choice for choice in question.choices if choice.casefold() == key.casefold()}
    return question.choices.index(alike.pop()) if len(alike) == 1 else None


def _by_position(question: Question, key: str, *, start: int) -> int | None:
    number = _bare(key)
    is_position = re.fullmatch("[0-9]{1,3}", number) and int(number) >= start
    return _at_place(question, int(number) - start) if is_position else None


def _at_place(question: Question, place: int) -> int | None:
    """By label where labels count, since empty choices are gone from the list."""
    labels = [label.upper() for label in question.labels]
    if labels[0].isdecimal():
        return _index(labels, str(place + (labels[0] != "0")))
    if all(len(label) <= 2 for label in labels):
        return _index(labels, choice_letters(place))
    return place if place < len(labels) else None


_READINGS: dict[str, Callable[[Question, str], int | None]] = {
    "labels": _by_label,
    "texts": _by_text,
    "from 0": partial(_by_position, start=0),
    "from 1": partial(_by_position, start=1),
}
_MIXED = ["labels", "texts"]


def _bare(key: str) -> str:
    match = _WRITTEN_LABEL.fullmatch(key.casefold())
    return match[1] if match else key


def _index(values: list[str], value: str) -> int | None:
    return values.index(value) if value in values else None


def _first(*positions: int | None) -> int | None:
    return next((position for position in positions if position is not None), None)
