"""KGTK's values, and its rows that give an identifier's name, alias or description."""

import re
from typing import Any

from kegcl._io.reading.records import Record
from kegcl.knowledge._sources.statements import MAX_DEFINITION_CHARACTERS, Thing
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS

KGTK_KEYS = ("node1", "node2")

_IN_A_LANGUAGE = re.compile(r"'(.*)'@([A-Za-z]+)[\w-]*")
_DATE = re.compile(r"\^\+?(-?\d+)(-\d\d)?(-\d\d)?(?:T[\d:Z+-]+)?(?:/(\d+))?")
_CODE = re.compile(r"\S*[\d:]\S*")


class KgtkRows:
    def __init__(self, things: dict[str, Thing]) -> None:
        self._things = things

    def describes(self, record: Record, node: Any, label: Any, value: Any) -> bool:
        """Whether the row is no edge. A table of plain words may have a relation `alias` too."""
        if (role := str(label).strip().lower()) not in ("label", "alias", "description"):
            return False
        limit = MAX_DEFINITION_CHARACTERS if role == "description" else MAX_TERM_CHARACTERS
        identifier = record.required_text(node, "node1", limit=MAX_TERM_CHARACTERS)
        text = record.required_text(value, "node2", limit=limit)
        if not ((tagged := _IN_A_LANGUAGE.fullmatch(text)) or _CODE.fullmatch(identifier)):
            return False
        thing, text = self._things.setdefault(identifier, Thing()), kgtk_text(text)
        if not text:
            return True
        if tagged and tagged[2].lower() != "en":
            thing.otherwise = thing.otherwise or (text if role == "label" else None)
        elif role == "description":
            thing.definition = thing.definition or text
        else:
            (thing.names if role == "label" else thing.aliases).append(text)
        return True


def kgtk_text(value: str) -> str:
    """'Paris'@en is Paris, and ^1947-07-30T00:00:00Z/9 is 1947."""
    if tagged := _IN_A_LANGUAGE.fullmatch(value):
        return re.sub(r"\\(.)", r"\1", tagged[1]).strip()
    if date := _DATE.fullmatch(value):
        return "".join(filter(None, date.groups()[: max(1, min(3, int(date[4] or 11) - 8))]))
    return value
