"""Reading `sources.conceptnet`: ConceptNet's dump, or a table of head, relation and tail."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kegcl._io.reading.tables import read_table
from kegcl._runtime.messages import listed, progress, warn
from kegcl.errors import InputError, KegclError
from kegcl.knowledge._linking.function_words import FORMS_OF_BE, FORMS_OF_HAVE, PREPOSITIONS
from kegcl.knowledge._sources.conceptnet import RELATIONS, _dump_facts, is_conceptnet
from kegcl.knowledge._sources.graph_columns import REMEDY, ROLES, GraphColumns
from kegcl.knowledge._sources.graph_names import concept_names
from kegcl.knowledge.graph import KnowledgeGraph, Merge, build_graph, relation_key
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS, relation_text
from kegcl.params import KnowledgeParams, ModelParams

#: The model holds a table with 32 rows for each relation.
MAX_RELATIONS = 1_000

_SCHEMA = pa.schema(dict.fromkeys(ROLES, pa.string()) | {"weight": pa.float32()})
_ROWS_A_CHUNK, _ROWS_TO_JUDGE = 100_000, 2_000


def read_graph(path: Path, params: KnowledgeParams) -> KnowledgeGraph:
    return _read_graph(path, params)[0]


def _read_graph(path: Path, params: KnowledgeParams) -> tuple[KnowledgeGraph, pa.Table]:
    """Also its facts, in the file's order."""
    is_table = params.columns and any(getattr(params.columns, role) for role in ROLES)
    if not is_table and is_conceptnet(path):
        check_dropped_relations(params, RELATIONS)
        facts, merges = _dump_facts(path)
    else:
        facts, merges = _table_facts(path, params)
    graph = build_graph(facts, merges, params)
    check_dropped_relations(params, graph.relations)
    return graph, facts


def configured_graph(path: Path, params: ModelParams) -> KnowledgeGraph:
    """Without `graph.edges`, its concepts alone, so that nothing later can depend on a fact."""
    graph = read_graph(path, params.knowledge)
    if params.graph.edges:
        return graph
    columns = ("head", "tail", "relation", "source_relation", "weight")
    none: dict[str, Any] = {name: getattr(graph, name)[:0] for name in columns}
    return replace(graph, degree=0 * graph.degree, **none)


def graph_summary(graph: KnowledgeGraph) -> str:
    return (
        f"{len(graph.concepts):,} concepts, {len(graph.relations):,} relations and "
        f"{len(graph.head):,} edges, after knowledge.drop_* removed "
        f"{graph.degree.sum() // 2 - len(graph.head):,}"
    )


def check_dropped_relations(params: KnowledgeParams, relations: list[str]) -> None:
    """ConceptNet's names pass with any graph, so that the presets' defaults do."""
    for name in params.drop_relations:
        if relation_key(name) not in relations + RELATIONS:
            raise KegclError(
                f"knowledge.drop_relations: no relation {name!r} among {', '.join(relations):.300}"
            )


def read_graph_table(path: Path, params: KnowledgeParams) -> KnowledgeGraph:
    """Every row as an edge. Relations that differ only in case, spaces or underscores are one."""
    return build_graph(*_table_facts(path, params), params)


def _table_facts(path: Path, params: KnowledgeParams) -> tuple[pa.Table, dict[str, Merge]]:
    spellings: dict[str, str] = {}
    columns = GraphColumns(params.columns)
    rows = _facts(path, columns, spellings)
    batches = [
        pa.record_batch(list(map(list, zip(*chunk, strict=True))), schema=_SCHEMA)
        for chunk in iter(lambda: list(islice(rows, _ROWS_A_CHUNK)), [])
    ]
    if not batches:
        raise InputError(path, "holds no edges")
    facts = _without_false_facts(pa.Table.from_batches(batches), path)
    if not columns.given:
        _warn_of_misplaced_relations(facts, path)
        _warn_of_a_header(facts, path)
    texts = pc.unique(pa.chunked_array(facts["head"].chunks + facts["tail"].chunks))
    names = pa.array(concept_names(texts.to_pylist(), path), pa.string())
    for at, end in ((0, "head"), (2, "tail")):
        facts = facts.set_column(at, end, names.take(pc.index_in(facts[end], texts)))
    used = pc.unique(facts["relation"]).to_pylist()
    return facts, {each: Merge(relation_key(each)) for each in used}


def _facts(
    path: Path, columns: GraphColumns, spellings: dict[str, str]
) -> Iterator[tuple[str, str, str, float]]:
    """Each row, its relation in the first spelling seen, which `spellings` collects."""
    for record in progress(read_table(path, columns.columns), label="Graph", unit="rows"):
        *values, weight = map(record.fields.get, keys := columns.keys(record))
        head, relation, tail = (
            record.required_text(value, role, limit=MAX_TERM_CHARACTERS)
            for role, value in zip(ROLES, values, strict=True)
        )
        relation = relation.removeprefix("/r/")
        relation = spellings.setdefault(relation_key(relation), relation)
        if len(spellings) > MAX_RELATIONS:
            problem = f"more relations than the limit of {MAX_RELATIONS:,}"
            raise record.error(f"{problem}; if they are concepts, {REMEDY}")
        weight = record.number(weight, "weight", advice=f"; if it is no weight, {REMEDY}")
        yield head, relation, tail, columns.truth(record, keys) if weight is None else weight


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
