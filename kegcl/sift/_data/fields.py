"""An example's fields, whether it is in an official file, in a user's own, or typed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kegcl._io.reading.records import Record
from kegcl.errors import Place
from kegcl.sift._data.tasks import Example

# Some copies of MNLI have a text of 106,000, where a stray quote once swallowed many rows.
MAX_TEXT_CHARACTERS = 130_000
ID_COLUMNS = ("id", "idx", "index")


def example_id(record: Record, row: int) -> str:
    return record.text(record.first(ID_COLUMNS), "id", limit=500) or str(row)


def label_text(record: Record, value: Any, *, regression: bool) -> str | None:
    if not regression:
        return record.text(value, "the label", limit=500)
    number = record.number(value, "the label")
    return None if number is None else repr(number)


def typed_example(texts: Sequence[str], place: str = "the given text") -> Example:
    """One text or a pair, from the command line or a program."""
    record = Record({}, Place(Path(place)))
    checked = [record.required_text(each, "it", limit=MAX_TEXT_CHARACTERS) for each in texts]
    return Example("0", "", checked, None, [], str(record.place))
