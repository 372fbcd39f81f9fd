"""What one file of a graph says, before its identifiers and names have become concepts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pyarrow as pa

from kegcl.knowledge.graph import Merge

#: Before an identifier, to tell it from a name. It counts as a space, so no clean text holds it.
ID = "\x1f"
#: The relation between a thing and its class, in every format, as ConceptNet spells it.
IS_A = "IsA"
MAX_DEFINITION_CHARACTERS = 20_000

FACTS = pa.schema(
    dict.fromkeys(("head", "relation", "tail"), pa.string()) | {"weight": pa.float32()}
)
_ROWS_A_CHUNK = 100_000


@dataclass(slots=True)
class Thing:
    """What is known of an identifier."""

    #: The first is its name, and the rest are aliases.
    names: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    definition: str | None = None
    #: Its name where no file gives one. Empty for a thing that has none, and None for its id.
    otherwise: str | None = None


@dataclass
class Statements:
    path: Path
    #: As `FACTS`. A head, relation or tail is a text, or `ID` and an identifier.
    facts: pa.Table
    #: By identifier, without the mark.
    things: dict[str, Thing] = field(default_factory=dict)
    #: Whether its texts may be the identifiers of another file's things.
    may_be_coded: bool = False
    #: For ConceptNet's dump, whose heads and tails are already the names of concepts.
    merges: dict[str, Merge] | None = None


def plain_id(text: str) -> str:
    """pandas writes 7 as 7.0 in a column that has an empty cell."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def fact_table(rows: Iterable[tuple[str, str, str, float]]) -> pa.Table:
    unread = iter(rows)
    batches = [
        pa.record_batch(list(map(list, zip(*chunk, strict=True))), schema=FACTS)
        for chunk in iter(lambda: list(islice(unread, _ROWS_A_CHUNK)), [])
    ]
    return pa.Table.from_batches(batches, FACTS)
