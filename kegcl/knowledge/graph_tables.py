"""The reader of a user's own graph: a table of head, relation, tail and optional weight."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import pyarrow as pa

from kegcl._progress import progress
from kegcl._reading.records import Columns, Record
from kegcl._reading.tables import read_table
from kegcl.errors import InputError
from kegcl.knowledge.graph import KnowledgeGraph, Merge, build_graph, relation_key
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS, normalize_term
from kegcl.params import KnowledgeParams

#: The model holds a table with 32 rows for each relation.
MAX_RELATIONS = 1_000

_NAMES = {
    "head": ("head", "subject", "start", "from", "source", "h"),
    "relation": ("relation", "predicate", "rel", "relationship", "type", "r"),
    "tail": ("tail", "object", "end", "to", "target", "t"),
    "weight": ("weight",),
}
_COLUMNS = Columns(names=_NAMES, required=("head", "relation", "tail"), unnamed_order=(*_NAMES,))
_SCHEMA = pa.schema(dict.fromkeys(_COLUMNS.required, pa.string()) | {"weight": pa.float32()})
_ROWS_A_CHUNK = 100_000


def read_graph_table(path: Path, params: KnowledgeParams) -> KnowledgeGraph:
    """Every row as an edge. Relations that differ only in case, spaces or underscores are one."""
    spellings: dict[str, str] = {}
    facts = _facts(path, spellings)
    batches = [
        pa.record_batch(list(map(list, zip(*chunk, strict=True))), schema=_SCHEMA)
        for chunk in iter(lambda: list(islice(facts, _ROWS_A_CHUNK)), [])
    ]
    if not batches:
        raise InputError(path, "holds no edges")
    merges = {spelling: Merge(key) for key, spelling in spellings.items()}
    return build_graph(pa.Table.from_batches(batches), merges, params)


def _facts(path: Path, spellings: dict[str, str]) -> Iterator[tuple[str, str, str, float]]:
    """Each row, its relation in the first spelling seen, which `spellings` collects."""
    for record in progress(read_table(path, _COLUMNS), label="Graph", unit="rows"):
        head, relation, tail = (
            record.required_text(record.first(_NAMES[part]), part, limit=MAX_TERM_CHARACTERS)
            for part in _COLUMNS.required
        )
        relation = relation.removeprefix("/r/")
        relation = spellings.setdefault(relation_key(relation), relation)
        if len(spellings) > MAX_RELATIONS:
            raise record.error(
                f"more relations than the limit of {MAX_RELATIONS:,}; "
                "are the columns head, relation, tail?"
            )
        yield _concept(head), relation, _concept(tail), _weight(record)


@lru_cache(1 << 16)
def _concept(text: str) -> str:
    # Extracts of ConceptNet often keep its addresses.
    term = text.split("/")[3] if text.startswith("/c/en/") else text
    return normalize_term(term) or text


def _weight(record: Record) -> float:
    weight = record.number(record.fields.get("weight"), "weight")
    return 1.0 if weight is None else weight
