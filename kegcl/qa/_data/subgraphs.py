"""The stored subgraph of each (question, choice) pair, and its nodes' input features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl._io.ragged import Ragged
from kegcl._io.spool import concatenate_columns
from kegcl.errors import KegclError
from kegcl.knowledge._schema import (
    HINTS,
    SIMILARITIES,
    USUAL_NODE_TYPES,
    WITH_SENTENCES,
    GraphSchema,
    NodeTypes,
    parse_schema,
    schema_json,
)
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.qa._data.sentences import Sentences

_LISTS = {
    "concept": pa.int32(),
    "node_type": pa.int8(),
    "question_similarity": pa.float32(),
    "choice_similarity": pa.float32(),
    "pagerank": pa.float32(),
    "hints": pa.float32(),
    "head": pa.int16(),
    "tail": pa.int16(),
    "relation": pa.int16(),
}
_PAIR = "pair_similarity"
_SUBGRAPHS = TableFormat(
    "subgraphs",
    2,  # version 1 stores no schema and no pair_similarity
    pa.schema(
        {"id": pa.string(), _PAIR: pa.float32()}
        | {name: pa.large_list(kind) for name, kind in _LISTS.items()}
    ),
)
VECTORS_FILE = "vectors.safetensors"
_RELATIONS_FILE = "relations.safetensors"
HINT_COUNT = len(HINTS)


class NodeType(IntEnum):
    """Those of every schema. The first three are in the order in which the node cap keeps them."""

    ANSWER = 0
    QUESTION = 1
    BRIDGE = 2
    CONTEXT = 3


@dataclass(frozen=True, kw_only=True)
class Subgraphs:
    """A row for each pair, in the order of questions and then of their choices."""

    #: The id of each row's question.
    ids: list[str]
    relations: list[str]
    # A value for each node.
    concept: Ragged
    node_type: Ragged
    question_similarity: Ragged
    choice_similarity: Ragged
    pagerank: Ragged
    #: `HINT_COUNT` values for each node with `retrieve.hints`, and otherwise none.
    hints: Ragged
    # A value for each edge, stored once. Ends are positions among the row's nodes.
    head: Ragged
    tail: Ragged
    relation: Ragged
    #: Those of all nodes, and of the candidates that the cap left out.
    vectors: ConceptVectors
    node_types: NodeTypes = USUAL_NODE_TYPES
    #: What each node's `hints` are. By default, the usual ones if there are any.
    hint_names: tuple[str, ...] | None = None
    #: [pairs]: the cosine of the question and the choice. No model reads it.
    pair_similarity: np.ndarray | None = None
    #: [relations, width] in float16: the sentence vectors of their names.
    relation_vectors: np.ndarray | None = None
    #: More nodes, which are stored apart. `_with_sentences` sets them.
    sentences: Sentences | None = None

    def _with_sentences(self, sentences: Sentences | None) -> "Subgraphs":
        if sentences is None:
            return self
        if len(sentences.row) != len(self.ids):
            raise KegclError("the sentences were found for other questions; run `dvc repro`")
        return replace(self, sentences=sentences, node_types=WITH_SENTENCES)

    @property
    def schema(self) -> GraphSchema:
        usual = HINTS if len(self.hints.values) else ()
        return GraphSchema(
            relations=tuple(self.relations),
            vector_width=self.vectors.width,
            features=SIMILARITIES + (usual if self.hint_names is None else self.hint_names),
            node_types=self.node_types,
        )

    def take(self, pairs: np.ndarray) -> "Subgraphs":
        columns: dict[str, Any] = {name: getattr(self, name).take(pairs) for name in _LISTS}
        if self.pair_similarity is not None:
            columns[_PAIR] = self.pair_similarity[pairs]
        columns["sentences"] = self.sentences and self.sentences.take(pairs)
        return replace(self, ids=[self.ids[pair] for pair in pairs], **columns)

    def save(self, folder: Path) -> None:
        columns = {"id": self.ids} | {name: getattr(self, name).to_arrow() for name in _LISTS}
        known = self.pair_similarity
        table = _SUBGRAPHS.table(
            columns | {_PAIR: [None] * len(self.ids) if known is None else known}
        )
        header = {"relations": self.relations, "schema": schema_json(self.schema)}
        _SUBGRAPHS.write(folder / "subgraphs.parquet", _pieces(table), **header)
        self.vectors.save(folder / VECTORS_FILE)
        (folder / _RELATIONS_FILE).unlink(missing_ok=True)
        if (words := self.relation_vectors) is not None:
            ConceptVectors(np.arange(len(words)), words).save(folder / _RELATIONS_FILE)

    @classmethod
    def load(cls, folder: Path) -> "Subgraphs":
        """Large columns are mapped from disk, so memory does not limit the number of questions."""
        with _SUBGRAPHS.open(folder / "subgraphs.parquet") as (file, header):
            ids = file.read(["id"])["id"].to_pylist()
            pieces = map(file.read_row_group, range(file.num_row_groups))
            columns = concatenate_columns(
                {name: Ragged.from_arrow(piece[name]) for name in _LISTS} for piece in pieces
            )
        vectors = ConceptVectors.load(folder / VECTORS_FILE)
        fields: dict[str, Any] = {"relations": header["relations"], **columns}
        if (folder / _RELATIONS_FILE).exists():
            fields["relation_vectors"] = ConceptVectors.load(folder / _RELATIONS_FILE).vectors
        if header["version"] > 1:
            schema = parse_schema(header["schema"])
            hints = schema.features[len(SIMILARITIES) :]
            fields |= {"node_types": schema.node_types, "hint_names": hints}
        return cls(
            ids=ids, vectors=vectors, pair_similarity=stored_pair_similarity(folder), **fields
        )


def stored_pair_similarity(folder: Path) -> np.ndarray | None:
    with _SUBGRAPHS.open(folder / "subgraphs.parquet") as (file, _):
        if _PAIR not in file.schema_arrow.names or (column := file.read([_PAIR])[_PAIR]).null_count:
            return None
        return column.to_numpy()


def subgraph_metrics(subgraphs: Subgraphs, uncapped_sizes: np.ndarray) -> dict[str, Any]:
    nodes, edges = subgraphs.concept.lengths, subgraphs.head.lengths
    return {
        "pairs": len(nodes),
        "concepts_embedded": len(subgraphs.vectors.concepts),
        "mean_nodes": float(nodes.mean()),
        "mean_nodes_before_cap": float(uncapped_sizes.mean()),
        "capped_share": float((uncapped_sizes > nodes).mean()),
        "mean_edges": float(edges.mean()),
        "max_edges": int(edges.max()),
        "pairs_without_edges": int((edges == 0).sum()),
    }


def _pieces(table: pa.Table, rows: int = 4096) -> Sequence[pa.Table]:
    """Small row groups, because Parquet's writer needs many times a list column's size."""
    return [table.slice(start, rows) for start in range(0, len(table), rows)]
