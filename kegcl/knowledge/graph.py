"""The knowledge graph store."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kegcl._io.artifacts import TableFormat
from kegcl.knowledge.terms import normalize_term, relation_text, term_text
from kegcl.params import KnowledgeParams

_CONCEPTS = TableFormat("concepts", 1, pa.schema({"name": pa.string(), "degree": pa.int32()}))
_EDGES = TableFormat(
    "edges",
    1,
    pa.schema(
        {
            "head": pa.int32(),
            "tail": pa.int32(),
            "relation": pa.int16(),
            "source_relation": pa.int16(),
            "weight": pa.float32(),
        }
    ),
)


class Merge(NamedTuple):
    """The relation that the model sees in place of one of the source's."""

    relation: str
    swaps_ends: bool = False


class Fact(NamedTuple):
    """An edge as its source stated it, with its concepts as plain words."""

    head: str
    relation: str
    tail: str
    weight: float

    def __str__(self) -> str:
        return f"{self.head} —{relation_text(self.relation)}→ {self.tail}"


@dataclass(frozen=True)
class KnowledgeGraph:
    """Concepts, numbered in name order, and edges, each stored once and sorted by their ends."""

    concepts: list[str]
    #: Facts about each concept, dropped ones included, so that a hub never passes for rare.
    degree: np.ndarray
    #: The source's relations, in the order that `source_relation` numbers them.
    merges: dict[str, Merge]
    head: np.ndarray
    tail: np.ndarray
    relation: np.ndarray
    source_relation: np.ndarray
    weight: np.ndarray

    @property
    def relations(self) -> list[str]:
        """The merged relations, in the order that `relation` numbers them."""
        return _merged_relations(self.merges)

    def find_edges(self, head: np.ndarray, tail: np.ndarray, relation: np.ndarray) -> np.ndarray:
        """The numbers of edges that are all in the graph."""
        return np.searchsorted(self._edge_keys, self._key(head, tail, relation))

    def facts(self, edges: np.ndarray) -> list[Fact]:
        merges = list(self.merges.items())
        columns = (self.head, self.tail, self.source_relation, self.weight)
        facts = []
        for head, tail, source, weight in zip(*(at[edges].tolist() for at in columns), strict=True):
            name, merge = merges[source]
            start, end = (tail, head) if merge.swaps_ends else (head, tail)
            facts.append(
                Fact(term_text(self.concepts[start]), name, term_text(self.concepts[end]), weight)
            )
        return facts

    @cached_property
    def _edge_keys(self) -> np.ndarray:
        return self._key(self.head, self.tail, self.relation)

    def _key(self, head: np.ndarray, tail: np.ndarray, relation: np.ndarray) -> np.ndarray:
        return (head.astype(np.int64) * len(self.concepts) + tail) * len(self.merges) + relation

    def save(self, folder: Path) -> None:
        concepts = _CONCEPTS.table({"name": self.concepts, "degree": self.degree})
        edges = _EDGES.table({name: getattr(self, name) for name in _EDGES.schema.names})
        _CONCEPTS.write(folder / "concepts.parquet", [concepts])
        _EDGES.write(folder / "edges.parquet", [edges], merges=self.merges)

    @classmethod
    def load(cls, folder: Path) -> "KnowledgeGraph":
        concepts, _ = _CONCEPTS.read(folder / "concepts.parquet")
        edges, header = _EDGES.read(folder / "edges.parquet")
        return cls(
            concepts=concepts["name"].to_pylist(),
            degree=concepts["degree"].to_numpy(),
            merges={name: Merge(*merge) for name, merge in header["merges"].items()},
            **{name: edges[name].to_numpy() for name in _EDGES.schema.names},
        )


def build_graph(
    facts: pa.Table, merges: Mapping[str, Merge], params: KnowledgeParams
) -> KnowledgeGraph:
    """Index a table of head, relation, tail and weight, all of whose relations are in `merges`.

    Of the facts that merge into one edge, the heaviest is remembered as its source.
    """
    merges = dict(sorted(merges.items()))
    relations = _merged_relations(merges)
    names = pc.unique(pa.chunked_array(facts["head"].chunks + facts["tail"].chunks)).sort()
    head, tail = (pc.index_in(facts[end], names).to_numpy() for end in ("head", "tail"))
    source_relation = pc.index_in(facts["relation"], pa.array(list(merges))).to_numpy()
    weight = facts["weight"].to_numpy()

    swaps = np.array([merge.swaps_ends for merge in merges.values()])[source_relation]
    head, tail = np.where(swaps, tail, head), np.where(swaps, head, tail)
    merged = np.array([relations.index(merge.relation) for merge in merges.values()])
    relation = merged[source_relation]

    order = np.lexsort((source_relation, -weight, relation, tail, head))
    triples = np.stack([head[order], tail[order], relation[order]])
    edges = order[np.diff(triples, prepend=-1).any(axis=0)]
    degree = np.bincount(np.concatenate([head[edges], tail[edges]]), minlength=len(names))

    hubs = pa.array([normalize_term(hub) for hub in params.drop_hubs], pa.string())
    is_hub = pc.is_in(names, hubs).to_numpy(zero_copy_only=False)
    dropped = is_hub[head] | is_hub[tail]
    unwanted = set(map(relation_key, params.drop_relations))
    dropped |= np.array([relation_key(name) in unwanted for name in relations])[relation]
    if params.drop_self_loops:
        dropped |= head == tail
    edges = edges[~dropped[edges]]
    return KnowledgeGraph(
        concepts=names.to_pylist(),
        degree=degree.astype(np.int32),
        merges=merges,
        head=head[edges],
        tail=tail[edges],
        relation=relation[edges].astype(np.int16),
        source_relation=source_relation[edges].astype(np.int16),
        weight=weight[edges].astype(np.float32),
    )


def _merged_relations(merges: Mapping[str, Merge]) -> list[str]:
    return sorted({merge.relation for merge in merges.values()})


@lru_cache(4096)
def relation_key(name: str) -> str:
    """One spelling for "PartOf", "part of" and "PART_OF"."""
    return re.sub(r"[\s_]", "", name.casefold()) or name


class Mention(NamedTuple):
    """A concept of the graph, named by characters `start` to `end` of a text."""

    concept: int
    start: int
    end: int
