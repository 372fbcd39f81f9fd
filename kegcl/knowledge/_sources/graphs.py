"""Reading `sources.conceptnet`: a file in any format of a graph, or a folder of such files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from kegcl._io.reading.folders import files_of
from kegcl._io.reading.lines import format_suffix
from kegcl.errors import InputError, KegclError
from kegcl.knowledge._sources.conceptnet import RELATIONS, _dump_facts, is_conceptnet
from kegcl.knowledge._sources.edge_tables import read_edge_table
from kegcl.knowledge._sources.graph_columns import ROLES
from kegcl.knowledge._sources.joining import join
from kegcl.knowledge._sources.node_tables import read_bare_names, read_neo4j, read_node_table
from kegcl.knowledge._sources.obo import read_obo
from kegcl.knowledge._sources.rdf import RDF_SUFFIXES, read_rdf
from kegcl.knowledge._sources.statements import Statements
from kegcl.knowledge.graph import MAX_RELATIONS as MAX_RELATIONS
from kegcl.knowledge.graph import KnowledgeGraph, Merge, relation_key
from kegcl.params import KnowledgeParams, ModelParams

_OTHER_RDF = (".owl", ".rdf", ".jsonld", ".n3")


def read_graph(path: Path, params: KnowledgeParams) -> KnowledgeGraph:
    return _read_graph([path], params)[0]


def _read_graph(
    paths: Sequence[Path], params: KnowledgeParams, known: Mapping[str, Merge] | None = None
) -> tuple[KnowledgeGraph, pa.Table]:
    """Also its facts, in the files' order.

    `known` holds a model's relations, where this graph is to take the place of its own.
    """
    files = files_of(paths)
    read = [_statements(each, params, is_alone=len(files) == 1) for each in files]
    graph, facts = join(read, params, paths[0] if len(paths) == 1 else Path("the graph"), known)
    if known is None:
        check_dropped_relations(params, graph.relations)
    return graph, facts


def _statements(path: Path, params: KnowledgeParams, *, is_alone: bool) -> Statements:
    if (suffix := format_suffix(path)) in RDF_SUFFIXES:
        return read_rdf(path)
    if suffix == ".obo":
        return read_obo(path)
    if suffix in _OTHER_RDF:
        raise InputError(path, f"{suffix} is not read; convert it to Turtle or N-Triples")
    is_table = params.columns and any(getattr(params.columns, role) for role in ROLES)
    if not (is_table and is_alone):
        if is_conceptnet(path):
            facts, merges = _dump_facts(path)
            return Statements(path, facts, merges=merges)
        if found := read_neo4j(path):
            return found
    nodes = None if is_alone else read_node_table(path) or read_bare_names(path)
    return nodes or read_edge_table(path, params)


def configured_graph(path: Path, params: ModelParams) -> KnowledgeGraph:
    return _configured_graph([path], params)


def _configured_graph(
    paths: Sequence[Path], params: ModelParams, known: Mapping[str, Merge] | None = None
) -> KnowledgeGraph:
    """Without `graph.edges`, its concepts alone, so that nothing later can depend on a fact."""
    knowledge = params.knowledge.model_copy(update={} if params.graph.edges else {"synonyms": []})
    graph, _ = _read_graph(paths, knowledge, known)
    return graph if params.graph.edges else graph._without_edges()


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
    return join([read_edge_table(path, params)], params, path)[0]
