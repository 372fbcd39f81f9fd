"""A stored model with other knowledge than it was trained with."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kegcl._runtime.hardware import Device
from kegcl.errors import KegclError
from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge._sources.indexed import among_relations, indexed_graph
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.graph import KnowledgeGraph, stored_merges
from kegcl.params import ModelParams
from kegcl.qa._modeling.model_folder import KnowledgeFiles, corpus_folder
from kegcl.qa._modeling.model_header import stored_header, write_model_header
from kegcl.text._sentences import SentenceEncoder


def has_fixed_relations(params: ModelParams) -> bool:
    return params.graph.relations == "fixed" and params.graph.encoder != "none"


def holds_knowledge(folder: Path) -> bool:
    return "graph/concepts.parquet" in stored_header(folder).files


def require_knowledge(folder: Path, *, is_given: bool) -> None:
    if not (is_given or holds_knowledge(folder)):
        raise KegclError(
            "this model holds no knowledge; give it a graph or a corpus, as with --graph FILE"
        )


def stored_graph(folder: Path) -> KnowledgeGraph:
    """One with no concept, for a model that was stored without knowledge."""
    own = KnowledgeFiles.of_model(folder).graph
    return KnowledgeGraph.load(own) if (own / "concepts.parquet").exists() else _empty_graph(own)


def remove_knowledge(folder: Path) -> None:
    """In a copy of a model's folder. Only its relations' names stay, as an empty table of edges."""
    files = KnowledgeFiles.of_model(folder)
    _empty_graph(files.graph).save(files.graph)
    for path in (files.graph / "concepts.parquet", files.glossary, files.api_senses, files.vectors):
        path.unlink(missing_ok=True)
    shutil.rmtree(corpus_folder(folder), ignore_errors=True)


def _empty_graph(like: Path) -> KnowledgeGraph:
    merges = stored_merges(like) if like.exists() else {}
    ends, relations = np.empty(0, np.int32), np.empty(0, np.int16)
    return KnowledgeGraph(
        [], ends, merges, ends, ends, relations, relations, np.empty(0, np.float32)
    )


def stored_sentence_encoder(folder: Path, device: Device = None) -> SentenceEncoder:
    """By its name, for a model that was stored without knowledge."""
    if (own := KnowledgeFiles.of_model(folder).sentence_encoder).exists():
        return SentenceEncoder.load(own, device=device)
    return SentenceEncoder(stored_header(folder).header.params.sentence_encoder.name, device=device)


def graph_for_model(folder: Path, paths: Sequence[Path]) -> KnowledgeGraph:
    params = stored_header(folder).header.params
    if not has_fixed_relations(params):
        return indexed_graph(paths, params, {})
    known = stored_merges(KnowledgeFiles.of_model(folder).graph)
    return among_relations(indexed_graph(paths, params, known), known)


def replace_knowledge(
    folder: Path, graph: KnowledgeGraph, known: ConceptVectors | None, corpus: Corpus | None
) -> None:
    """In a copy of a model's folder. `known` holds vectors of `graph`'s concepts."""
    files, stored = KnowledgeFiles.of_model(folder), stored_header(folder)
    graph.save(files.graph)
    if known is None and files.vectors.exists():
        width = ConceptVectors.load(files.vectors).width
        ConceptVectors(np.empty(0, np.int32), np.empty((0, width), np.float16)).save(files.vectors)
    shutil.rmtree(corpus_folder(folder), ignore_errors=True)
    if corpus:
        corpus.save(corpus_folder(folder))
    write_model_header(folder, stored.header, stored.schema, stored.base, version=stored.version)
