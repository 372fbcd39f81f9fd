"""Reading `sources.conceptnet`, which is ConceptNet's dump or a user's own table."""

from pathlib import Path

from kegcl.errors import KegclError
from kegcl.knowledge._graph_columns import ROLES
from kegcl.knowledge.conceptnet import RELATIONS, is_conceptnet, read_conceptnet
from kegcl.knowledge.graph import KnowledgeGraph, relation_key
from kegcl.knowledge.graph_tables import read_graph_table
from kegcl.params import KnowledgeParams


def read_graph(path: Path, params: KnowledgeParams) -> KnowledgeGraph:
    is_table = params.columns and any(getattr(params.columns, role) for role in ROLES)
    if not is_table and is_conceptnet(path):
        check_dropped_relations(params, RELATIONS)
        return read_conceptnet(path, params)
    graph = read_graph_table(path, params)
    check_dropped_relations(params, graph.relations)
    return graph


def check_dropped_relations(params: KnowledgeParams, relations: list[str]) -> None:
    """ConceptNet's names pass with any graph, so that the presets' defaults do."""
    for name in params.drop_relations:
        if relation_key(name) not in relations + RELATIONS:
            raise KegclError(
                f"knowledge.drop_relations: no relation {name!r} among {', '.join(relations):.300}"
            )
