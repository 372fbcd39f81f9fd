"""A row's choices and their labels, in each form that files give them."""

import ast
import hashlib
import re
import reprlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import count, takewhile
from string import ascii_uppercase
from typing import Any

from kegcl._io.reading.records import Record

MAX_CHOICES = 100
#: Of a choice, and of an id, a label, an answer or a concept.
MAX_CHOICE_CHARACTERS = 1_000
#: A column that may hold a choice. Two letters count only where they go on from Z.
CHOICE_COLUMN = re.compile(r"(choice|option|answer)?([a-z]|[0-9]{1,3}|[a-d][a-z])")

_Pairs = list[tuple[Any, Any]]


def choice_letters(position: int) -> str:
    """A, B, ..., Z, AA, AB, as a spreadsheet names its columns."""
    rounds, letter = divmod(position, 26)
    return (choice_letters(rounds - 1) if rounds else "") + ascii_uppercase[letter]


def lettered(values: Iterable[Any]) -> _Pairs:
    return [(choice_letters(at), value) for at, value in enumerate(values)]


def checked_choices(record: Record, pairs: _Pairs) -> tuple[list[str], list[str]]:
    """The labels and texts of the choices that are not empty."""
    labels, texts = [], []
    for label, value in pairs:
        if text := record.text(value, "a choice", limit=MAX_CHOICE_CHARACTERS):
            texts.append(text)
            labels.append(record.required_text(label, "a label", limit=MAX_CHOICE_CHARACTERS))
        if len(texts) > MAX_CHOICES:
            raise record.error(f"the question has more choices than the limit of {MAX_CHOICES}")
    if len(texts) < 2:
        raise record.error(f"a question needs at least 2 choices, found {len(texts)}")
    if len({label.casefold() for label in labels}) < len(labels):
        raise record.error(f"two choices share a label: {', '.join(labels):.80}")
    return labels, texts


def shuffled(question: str, texts: list[str]) -> list[str]:
    """In an order that depends on the words alone, and so not on which came first."""
    return sorted(texts, key=lambda text: hashlib.sha256(f"{question}\n{text}".encode()).digest())


def listed_choices(record: Record, listed: Any) -> _Pairs:
    if isinstance(listed, list):
        items = [record.nested(each).fields if isinstance(each, dict) else None for each in listed]
        if any(item is not None and "text" not in item for item in items):
            raise record.error("a choice has no 'text' field")
        return [
            (letter, each) if item is None else (item.get("label", letter), item["text"])
            for (letter, each), item in zip(lettered(listed), items, strict=True)
        ]
    if not isinstance(listed, dict):
        raise record.error(
            f"'choices' must be a list, got {reprlib.repr(listed)}; "
            "in CSV, give each choice its own column: A, B, ..."
        )
    fields = record.nested(listed).fields
    if "text" not in fields:
        return list(listed.items())
    labels, texts = fields.get("label"), fields["text"]
    if not (isinstance(labels, list) and isinstance(texts, list) and len(labels) == len(texts)):
        raise record.error("the choices' 'label' and 'text' must be lists of one length")
    return list(zip(labels, texts, strict=True))


def listed_answers(record: Record, cell: Any) -> tuple[str, ...]:
    """From a list, SQuAD's {"text": [...]}, a list as pandas writes it to CSV, or "a|b"."""
    if isinstance(cell, str) and re.fullmatch(r"""\[(["'].*)?\]""", cell := cell.strip(), re.S):
        try:
            cell = ast.literal_eval(re.sub(r"""(?<=['"])\s+(?=['"])""", ", ", cell))  # NumPy's too
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise record.error(f"the answers are a damaged list: {cell!r:.60}") from None
    if isinstance(cell, dict):
        cell = record.nested(cell).fields.get("text", cell)
    values = (
        cell.split("|") if isinstance(cell, str) else cell if isinstance(cell, list) else [cell]
    )
    texts = (record.text(each, "an answer", limit=MAX_CHOICE_CHARACTERS) for each in values)
    return tuple(dict.fromkeys(filter(None, texts)))


@lru_cache(64)
def choice_columns(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    """The label and key of each choice column, in the order of the labels. Raises ValueError."""
    matches = list(filter(None, map(CHOICE_COLUMN.fullmatch, keys)))
    present = {match[2].upper() for match in matches}
    letters = list(takewhile(present.__contains__, map(choice_letters, count())))
    matches = [
        m for m in matches if not m[2].isalpha() or len(m[2]) == 1 or m[2].upper() in letters
    ]
    # Beside choice1 and choice2, a column named "n" is something else.
    found = [(m[2].upper(), m[0]) for m in [each for each in matches if each[1]] or matches]
    if not found:
        raise ValueError(
            "no choices; give a 'choices' list, or columns A, B, ... or choice1, choice2, ..."
        )
    found.sort(key=lambda each: each[0].zfill(3))
    labels = [label for label, _ in found]
    runs = (letters, map(str, range(len(found))), map(str, range(1, len(found) + 1)))
    if not any(labels == list(run)[: len(found)] for run in runs):
        names = ", ".join(key for _, key in found)
        raise ValueError(f"the choice columns must run A, B, ... or 1, 2, ...; found {names:.80}")
    return found


def without_own_labels(labels: list[str], texts: list[str]) -> list[str] | None:
    """The texts, if each starts with its label, as "A)milk" and "(B) flour" do."""
    found = [
        re.fullmatch(rf"(?i)\(?{re.escape(label)}(?: ?\) ?|[.:] )(.+)", text)
        for label, text in zip(labels, texts, strict=True)
    ]
    return [each[1] for each in found if each] if all(found) else None
