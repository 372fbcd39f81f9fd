"""A row of any table, and the names that its columns may go by."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from kegcl._runtime.messages import listed
from kegcl.errors import InputError, Place

_SURROGATE = re.compile("[\ud800-\udfff]")
_TRUTHS = {"true": "1", "false": "0"}
_WHOLE_FLOAT = re.compile(r"([+-]?\d+)\.0+")
# Generous, so that a text in a number's place is reported as that.
_MAX_NUMBER_CHARACTERS = 100_000


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What a reader looks for. All names are spelt as `column_key` spells them."""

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
    #: Whether there is a header, where the user said so.
    header: bool | None = None
    #: The key that says so.
    header_key: str = "header"
    #: Whether a first row with these keys is a header, though it lacks a required name.
    is_header: Callable[[list[str]], bool] | None = None
    #: Whether a column that `names` lacks is read. By default, all are.
    reads: Callable[[str], object] | None = None
    #: How the user can say which column is which.
    remedy: str = ""
    #: Where given, it is filled with how the file spells each key.
    spellings: dict[str, str] | None = None

    @cached_property
    def positions(self) -> set[int]:
        """Of the columns that go by position, from 1."""
        return {int(name[1:]) for name in self._all_names if name.startswith("#")}

    @property
    def is_positional(self) -> bool:
        return all(self.names[each][0].startswith("#") for each in self.required)

    def among(self, keys: Iterable[str]) -> set[str]:
        """The columns that `keys` name."""
        present = set(keys)
        return {column for column, names in self.names.items() if present.intersection(names)}

    def is_read(self, key: str) -> bool:
        return self.reads is None or key in self._all_names or bool(self.reads(key))

    def with_positions(self, keys: list[str]) -> list[str]:
        """A column that goes by its position no longer goes by its name."""
        return [position_key(at) if at in self.positions else key for at, key in enumerate(keys, 1)]

    def keys(self, names: Iterable[str], place: Place) -> list[str]:
        """The key of each column of a header. Only those that are read must differ."""
        spelt = list(names)
        keys, seen = self.with_positions(list(map(field_key, spelt))), set()
        for name, key in zip(spelt, keys, strict=True):
            if key and key in seen and self.is_read(key):
                raise InputError(place, f"two fields are named {name.strip()!r:.40}")
            seen.add(key)
        if self.spellings is not None:
            self.spellings.update(zip(keys, spelt, strict=True))
        return keys

    def record(self, fields: Mapping[str, Any], place: Place) -> "Record":
        return Record(dict(zip(self.keys(fields, place), fields.values(), strict=True)), place)

    def describe(self, column: str) -> str:
        first, *others = self.names[column]
        name = first[1:] if first.startswith("#") else repr(first)
        return f"{name} (or {', '.join(others)})" if others else name

    def found(self, names: Iterable[str]) -> str:
        """The end of the message for a missing column."""
        shown = listed((name.strip()[:30] for name in names), most=30)
        return f"found {shown}" + f"; {self.remedy}" * bool(self.remedy)

    @cached_property
    def _all_names(self) -> set[str]:
        return {name for names in self.names.values() for name in names}


_ANY_COLUMNS = Columns(names={}, required=())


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
        return _ANY_COLUMNS.record(fields, self.place)

    def text(self, value: Any, what: str, *, limit: int) -> str | None:
        """A value as text with single spaces, or None where it is empty."""
        if not isinstance(value, str):
            if value is None or (isinstance(value, float) and math.isnan(value)):
                return None
            if isinstance(value, list | dict | bytes):
                raise self.error(f"{what} must be text, got {reprlib.repr(value):.40}")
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
    """One spelling for a class, whatever its case, its letters' width, a full stop or ".0"."""
    key = unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(key)) else key


@lru_cache(1024)
def field_key(name: str) -> str:
    """One spelling for "answerKey", "Answer key" and "ANSWER_KEY"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())


def position_key(position: int) -> str:
    """No name has this key."""
    return f"#{position}"


def column_key(column: str | int) -> str:
    """Of a column that the user gave by its name, or by its position from 1."""
    return position_key(column) if isinstance(column, int) else field_key(column)
