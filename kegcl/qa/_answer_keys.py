"""Which choice each answer of a file names."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from kegcl.errors import InputError, Place
from kegcl.qa.questions import Question

# "B", "(b)", "b)", "Choice B", "choice_2", and "2.0" from a column of floats.
_WRITTEN_LABEL = re.compile(r"(?:choice|option|answer)?[ _]*\(?(\w+?)(?:\)|\.0?)?")
# Hugging Face's mark for a hidden answer.
_HIDDEN = "-1"


class KeyedQuestion(NamedTuple):
    question: Question
    #: The answer as the file writes it.
    key: str | None
    place: Place


def answer_positions(rows: Sequence[KeyedQuestion]) -> list[int | None]:
    """Answers are labels. Failing that, they are texts or positions, if only one reading fits."""
    keyed = [row for row in rows if _is_answered(row)]
    readings: dict[str, Callable[[Question, str], int | None]] = {
        "the choice's text": lambda question, key: _first(
            _by_label(question, key), _by_text(question, key)
        ),
        "a position from 0": partial(_by_position, start=0),
        "a position from 1": partial(_by_position, start=1),
    }
    read = {
        name: [reading(row.question, row.key or "") for row in keyed]
        for name, reading in readings.items()
    }
    whole = {name: positions for name, positions in read.items() if None not in positions}
    if not whole:
        best = min(read.values(), key=lambda positions: positions.count(None))
        question, key, place = keyed[best.index(None)]
        labels = ", ".join(question.labels)
        raise InputError(place, f"the answer {key!r:.40} names none of the choices {labels:.80}")
    positions = next(iter(whole.values()))
    for row, *candidates in zip(keyed, *whole.values(), strict=True):
        if len(set(candidates)) > 1:
            problem = f"the answer {row.key!r:.40} could be {' or '.join(whole)}"
            raise InputError(row.place, f"{problem}; write the choice's letter")
    remaining = iter(positions)
    return [next(remaining) if _is_answered(row) else None for row in rows]


def _is_answered(row: KeyedQuestion) -> bool:
    return row.key is not None and (row.key != _HIDDEN or _HIDDEN in row.question.choices)


def _by_label(question: Question, key: str) -> int | None:
    labels = [label.casefold() for label in question.labels]
    return _first(_index(labels, key.casefold()), _index(labels, _bare(key)))


def _by_text(question: Question, key: str) -> int | None:
    folded = [choice.casefold() for choice in question.choices]
    found = _first(_index(question.choices, key), _index(folded, key.casefold()))
    letter = _bare(key)
    if found is None and question.labels[0].isdecimal() and re.fullmatch("[a-z]", letter):
        # Columns choice1, choice2, ... with answers A, B, ...
        start = 0 if question.labels[0] == "0" else 1
        return _index(question.labels, str(start + ord(letter) - ord("a")))
    return found


def _by_position(question: Question, key: str, *, start: int) -> int | None:
    """Only among lettered choices: among numbered ones, a number is a label."""
    number = _bare(key)
    if question.labels[0].isdecimal() or not re.fullmatch("[0-9]{1,2}", number):
        return None
    # By letter, not by place in the list, from which empty choices are gone.
    return _by_label(question, chr(ord("A") + int(number) - start))


def _bare(key: str) -> str:
    match = _WRITTEN_LABEL.fullmatch(key.casefold())
    return match[1] if match else key


def _index(values: list[str], value: str) -> int | None:
    return values.index(value) if value in values else None


def _first(*positions: int | None) -> int | None:
    return next((position for position in positions if position is not None), None)
