"""A row of any table, and the names that its columns may go by."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from kegcl.errors import InputError, Place

_SURROGATE = re.compile("[\ud800-\udfff]")
_TRUTHS = {"true": "1", "false": "0"}
# Generous, so that a text in a number's place is reported as that.
_MAX_NUMBER_CHARACTERS = 100_000


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What a reader looks for. All names are spelt as `field_key` spells them."""

    #: Each column's names, the preferred one first.
    names: Mapping[str, tuple[str, ...]]
    required: tuple[str, ...]
    #: Optional columns that a short row may not leave off, because its cells could have shifted.
    anchored: tuple[str, ...] = ()
    #: The order of the columns in a file with no header. Empty where a header is needed.
    unnamed_order: tuple[str, ...] = ()
    #: For a published layout, in which a quote between tabs is a character like any other.
    verbatim: bool = False
    #: The fewest columns that a header may have.
    fewest: int = 2

    def among(self, keys: Iterable[str]) -> set[str]:
        """The columns that `keys` name."""
        present = set(keys)
        return {column for column, names in self.names.items() if present.intersection(names)}

    def describe(self, column: str) -> str:
        others = ", ".join(self.names[column][1:])
        return f"{column!r} (or {others})" if others else repr(column)


class Record(NamedTuple):
    """A row's values by `field_key`."""

    fields: dict[str, Any]
    place: Place

    def error(self, problem: str) -> InputError:
        return InputError(self.place, problem)

    def first(self, names: Iterable[str]) -> Any:
        """The value under the first of `names` that the row has, or None."""
        for name in names:
            if name in self.fields:
                return self.fields[name]
        return None

    def nested(self, fields: Mapping[str, Any]) -> "Record":
        """An object within this row."""
        return new_record(fields, self.place)

    def text(self, value: Any, what: str, *, limit: int) -> str | None:
        """A value as text with single spaces, or None where it is empty."""
        if not isinstance(value, str):
            if value is None or (isinstance(value, float) and math.isnan(value)):
                return None
            if isinstance(value, list | dict | bytes):
                raise self.error(f"{what} must be text, got {value!r:.40}")
            # pandas turns a column of whole numbers into floats once a cell is empty.
            value = str(value).removesuffix(".0")
        if len(value) > limit:
            raise self.error(f"{what} has {len(value):,} characters; the limit is {limit:,}")
        if not value.isascii() and _SURROGATE.search(value):
            raise self.error(f"{what} holds half of a Unicode surrogate pair")
        return clean_text(value) or None

    def number(self, value: Any, what: str, *, advice: str = "") -> float | None:
        """A value as a number that float32 holds, or None where it is empty."""
        if isinstance(value, bool):
            return float(value)
        if (text := self.text(value, what, limit=_MAX_NUMBER_CHARACTERS)) is None:
            return None
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(f"the comma in {what} {text!r} could mark decimals or thousands")
        try:
            number = float(_TRUTHS.get(text.lower(), text.replace(",", ".")))
        except ValueError:
            number = math.nan
        if not abs(number) < 3e38:
            raise self.error(f"{what} must be a number, got {text!r:.40}{advice}")
        return number

    def required_text(self, value: Any, what: str, *, limit: int) -> str:
        text = self.text(value, what, limit=limit)
        if text is None:
            raise self.error(f"{what} is missing or empty")
        return text


def clean_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> str:
    """One spelling for a class, whatever its case, the width of its letters or a full stop."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label


@lru_cache(1024)
def field_key(name: str) -> str:
    """One spelling for "answerKey", "Answer key" and "ANSWER_KEY"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())


def distinct_keys(names: Iterable[str], place: Place) -> list[str]:
    keys: list[str] = []
    seen = set()
    for name in names:
        keys.append(key := field_key(name))
        if key and key in seen:
            raise InputError(place, f"two fields are named {name.strip()!r:.40}")
        seen.add(key)
    return keys


def new_record(fields: Mapping[str, Any], place: Place) -> Record:
    return Record(dict(zip(distinct_keys(fields, place), fields.values(), strict=True)), place)
