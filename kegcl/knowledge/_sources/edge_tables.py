"""The reader of a table of head, relation and tail, KGTK's among them."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kegcl._io.reading.plain_tables import map_distinct, plain_cells
from kegcl._io.reading.records import Record
from kegcl._io.reading.tables import read_table
from kegcl._runtime.messages import listed, progress, warn
from kegcl.errors import InputError
from kegcl.knowledge._linking.function_words import FORMS_OF_BE, FORMS_OF_HAVE, PREPOSITIONS
from kegcl.knowledge._sources.conceptnet import RELATIONS
from kegcl.knowledge._sources.graph_columns import REMEDY, ROLES, GraphColumns
from kegcl.knowledge._sources.kgtk import KGTK_KEYS, KgtkRows, kgtk_text
from kegcl.knowledge._sources.statements import (
    FACTS,
    MAX_DEFINITION_CHARACTERS,
    Statements,
    Thing,
    fact_table,
)
from kegcl.knowledge.graph import MAX_RELATIONS, relation_key
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS, relation_text
from kegcl.params import KnowledgeParams

_ROWS_TO_JUDGE = 2_000
# Below this, reading row by row takes a moment.
_LARGE_BYTES = 1 << 19


def read_edge_table(path: Path, params: KnowledgeParams) -> Statements:
    columns, things = GraphColumns(params.columns), dict[str, Thing]()
    records = read_table(path, columns.columns)
    if (first := next(records, None)) is None:
        raise InputError(path, "holds no edges")
    keys = columns.keys(first)
    is_kgtk = (keys[0], keys[2]) == KGTK_KEYS
    is_quick = path.stat().st_size > _LARGE_BYTES and columns.is_plain(first, keys) and not is_kgtk
    facts = _all_at_once(path, columns, first, keys) if is_quick else None
    if facts is None:
        kgtk = KgtkRows(things) if is_kgtk else None
        facts = fact_table(_facts(chain([first], records), columns, things, kgtk))
    if facts.num_rows:
        facts = _without_false_facts(facts, path)
        if not columns.given:
            _warn_of_misplaced_relations(facts, path)
            _warn_of_a_header(facts, path)
    return Statements(path, facts, things, may_be_coded=True)


def _facts(
    records: Iterator[Record],
    columns: GraphColumns,
    things: dict[str, Thing],
    kgtk: KgtkRows | None,
) -> Iterator[tuple[str, str, str, float]]:
    """Each row that is an edge. What rows say about identifiers goes into `things`."""
    relations, naming = set(), None
    for record in progress(records, label="Graph", unit="rows"):
        *values, weight = map(record.fields.get, keys := columns.keys(record))
        if kgtk and kgtk.describes(record, *values):
            continue
        head, relation, tail = texts = [
            record.required_text(value, role, limit=MAX_TERM_CHARACTERS)
            for role, value in zip(ROLES, values, strict=True)
        ]
        if any(naming := naming or columns.naming(record, keys)):
            for identifier, key in zip(texts, naming, strict=True):
                name = record.text(
                    record.fields.get(key) if key else None, key, limit=MAX_DEFINITION_CHARACTERS
                )
                if name and identifier not in things:
                    names = map(kgtk_text, name.split("|")) if kgtk else [name]
                    things[identifier] = Thing(
                        [each[:MAX_TERM_CHARACTERS] for each in names if each]
                    )
        relations.add(relation_key(relation := relation.removeprefix("/r/")))
        if len(relations) > MAX_RELATIONS:
            problem = f"more relations than the limit of {MAX_RELATIONS:,}"
            raise record.error(f"{problem}; if they are concepts, {REMEDY}")
        weight = record.number(weight, "weight", advice=f"; if it is no weight, {REMEDY}")
        tail = kgtk_text(tail) or tail if kgtk else tail
        yield head, relation, tail, columns.truth(record, keys) if weight is None else weight


def _all_at_once(
    path: Path, columns: GraphColumns, first: Record, keys: list[str]
) -> pa.Table | None:
    """The same facts several times as fast. None if any row needs more care, or has a fault."""
    if (cells := plain_cells(path, columns.columns, keys)) is None:
        return None

    def text(cell: str) -> str:
        return first.required_text(cell, "", limit=MAX_TERM_CHARACTERS)

    try:
        facts = {
            role: map_distinct(cells[key], text) for role, key in zip(ROLES, keys, strict=False)
        }
        facts["relation"] = map_distinct(facts["relation"], lambda each: each.removeprefix("/r/"))
        has_weights = keys[3] in cells.column_names
        weight = cells[keys[3]].cast(pa.float64()) if has_weights else pa.repeat(1.0, len(cells))
    except (InputError, pa.ArrowInvalid):
        return None
    is_finite = pc.all(pc.less(pc.abs(weight), 3e38)).as_py()
    if not is_finite or len(pc.unique(facts["relation"])) > MAX_RELATIONS:
        return None
    return pa.table(facts | {"weight": weight.cast(pa.float32())}, schema=FACTS)


def _without_false_facts(facts: pa.Table, path: Path) -> pa.Table:
    """Benchmarks of triple classification mark their false triples with -1, or with 0."""
    kept = facts.filter(pc.greater_equal(facts["weight"], 0))
    if not kept.num_rows:
        raise InputError(path, f"every weight is negative; to read none, {REMEDY}")
    if false := facts.num_rows - kept.num_rows:
        warn(
            f"{path}: {false:,} of {facts.num_rows:,} rows are left out, as marked false or below 0"
        )
    if zeros := pc.sum(pc.equal(kept["weight"], 0)).as_py():
        warn(f"{path}: {zeros:,} rows marked 0 are edges like the rest; remove any false ones")
    return kept


def _warn_of_misplaced_relations(facts: pa.Table, path: Path) -> None:
    sample = facts.take(list(range(0, facts.num_rows, 1 + facts.num_rows // _ROWS_TO_JUDGE)))
    cells = {role: sample[role].to_pylist() for role in ROLES}
    like = {role: sum(map(_is_like_a_relation, cells[role])) / len(sample) for role in ROLES}
    kinds = {role: len(set(cells[role])) for role in ROLES}
    for end, other in (("head", "tail"), ("tail", "head")):
        reads_so = like[end] >= 0.5 and like[end] > like["relation"]
        repeats_so = kinds["relation"] > max(20, 3 * kinds[end]) and like["relation"] < 0.1
        also_ends = len({*cells["relation"]} & {*cells[other]}) > max(2, kinds["relation"] / 2)
        if reads_so or repeats_so or (also_ends and kinds[end] < kinds["relation"]):
            relations, ends = (listed(dict.fromkeys(cells[at][:3])) for at in ("relation", end))
            warn(
                f"{path}: the relations ({relations}) look like concepts, and the {end}s ({ends}) "
                f"like relations. If they are, {REMEDY}"
            )
            return


def _warn_of_a_header(facts: pa.Table, path: Path) -> None:
    first = facts.slice(0, 1).select(ROLES).to_pylist()[0]
    is_lone = all(pc.sum(pc.equal(facts[role], first[role])).as_py() == 1 for role in ROLES)
    if is_lone and facts.num_rows > 10 * len(pc.unique(facts["relation"])):
        warn(
            f"{path}: no other row has any of the first's cells ({listed(first.values())}). If "
            f"they are a header, {REMEDY}, with `header: true`"
        )


def _is_like_a_relation(text: str) -> bool:
    if text.startswith(("/r/", "_")) or relation_key(text) in RELATIONS:
        return True
    first, *rest = re.split(r"[\s-]", relation_text(text))
    return bool(rest) and (rest[-1] in PREPOSITIONS or first in FORMS_OF_BE | FORMS_OF_HAVE)
