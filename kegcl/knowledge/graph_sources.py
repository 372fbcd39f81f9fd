"""Reading `sources.conceptnet`, which is ConceptNet's dump or a user's own table."""

from pathlib import Path

import pyarrow as pa

from kegcl.errors import KegclError
from kegcl.knowledge._graph_columns import ROLES
from kegcl.knowledge.conceptnet import RELATIONS, _dump_facts, is_conceptnet
from kegcl.knowledge.graph import KnowledgeGraph, build_graph, relation_key
from kegcl.knowledge.graph_tables import _table_facts
from kegcl.params import KnowledgeParams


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


def check_dropped_relations(params: KnowledgeParams, relations: list[str]) -> None:
    """ConceptNet's names pass with any graph, so that the presets' defaults do."""
    for name in params.drop_relations:
        if relation_key(name) not in relations + RELATIONS:
            raise KegclError(
                f"knowledge.drop_relations: no relation {name!r} among {', '.join(relations):.300}"
            )
