"""The knowledge graph store."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kegcl._io.artifacts import TableFormat
from kegcl.errors import KegclError
from kegcl.knowledge.terms import bare_name, normalize_term, relation_text, term_text
from kegcl.params import KnowledgeParams

MAX_CONCEPTS = 60_000_000
#: The model holds a table with 32 rows for each relation.
MAX_RELATIONS = 1_000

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
# A graph's folder may lack either of these.
_SOURCES = TableFormat("edge sources", 1, pa.schema({"source": pa.int16()}))
_DETAILS = TableFormat(
    "concept details",
    1,
    pa.schema({"concept": pa.int32(), "aliases": pa.list_(pa.string()), "definition": pa.string()}),
)
EDGE_COLUMNS = (*_EDGES.schema.names, "source")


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

    @property
    def source(self) -> str | None:
        """The name of the file that stated it, where that is known."""
        return getattr(self, "_file", None)


class _SourcedFact(Fact):
    """It unpacks and compares as a plain one."""

    _file: str | None

    def __repr__(self) -> str:
        return repr(Fact(*self))


@dataclass(frozen=True)
class KnowledgeGraph:
    """Concepts, numbered in name order, and edges, each stored once and sorted by their ends.

    Concepts that were added after it was built come last.
    """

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
    #: The names of the files, and each edge's place among them. Both are empty where not known.
    sources: tuple[str, ...] = ()
    source: np.ndarray = field(default_factory=lambda: np.empty(0, np.int16))
    #: By concept: its other names, spelt as concepts are, and what its source says that it means.
    aliases: dict[int, list[str]] = field(default_factory=dict)
    definitions: dict[int, str] = field(default_factory=dict)

    @property
    def relations(self) -> list[str]:
        """The merged relations, in the order that `relation` numbers them."""
        return _merged_relations(self.merges)

    def find_edges(self, head: np.ndarray, tail: np.ndarray, relation: np.ndarray) -> np.ndarray:
        """The numbers of edges that are all in the graph."""
        return np.searchsorted(self._edge_keys, _edge_key(head, tail, relation))

    def facts(self, edges: np.ndarray) -> list[Fact]:
        merges = list(self.merges.items())
        columns = (self.head, self.tail, self.source_relation, self.weight)
        kind, facts = _SourcedFact if self.sources else Fact, []
        for head, tail, source, weight in zip(*(at[edges].tolist() for at in columns), strict=True):
            name, merge = merges[source]
            start, end = (tail, head) if merge.swaps_ends else (head, tail)
            facts.append(
                kind(term_text(self.concepts[start]), name, term_text(self.concepts[end]), weight)
            )
        for fact, edge in zip(facts, edges.tolist(), strict=True):
            if isinstance(fact, _SourcedFact):
                fact._file = self.sources[self.source[edge]] or None
        return facts

    def _without_edges(self) -> "KnowledgeGraph":
        none: dict[str, Any] = {name: getattr(self, name)[:0] for name in EDGE_COLUMNS}
        return replace(self, degree=0 * self.degree, **none)

    def _relation_words(self) -> list[str]:
        """Each of `relations` as words. Its own name has lost the spaces."""
        spelt = {relation_key(name): relation_text(name) for name in self.merges}
        return [spelt.get(name, name) for name in self.relations]

    @cached_property
    def _numbers(self) -> Mapping[str, int]:
        return dict(zip(self.concepts, range(len(self.concepts)), strict=True))

    @cached_property
    def _also_named(self) -> Mapping[str, list[int]]:
        """The concepts that a name stands for, besides the one that has that very name."""
        named = defaultdict(list)
        for concept, name in enumerate(self.concepts):
            if name.endswith("⟩") and (bare := bare_name(name)):
                named[bare].append(concept)
        for concept, names in self.aliases.items():
            for name in names:
                named[name].append(concept)
        return dict(named)

    @cached_property
    def _edge_keys(self) -> np.ndarray:
        return _edge_key(self.head, self.tail, self.relation)

    def save(self, folder: Path) -> None:
        concepts = _CONCEPTS.table({"name": self.concepts, "degree": self.degree})
        edges = _EDGES.table({name: getattr(self, name) for name in _EDGES.schema.names})
        _CONCEPTS.write(folder / "concepts.parquet", [concepts])
        _EDGES.write(folder / "edges.parquet", [edges], merges=self.merges)
        sources, details = folder / "sources.parquet", folder / "details.parquet"
        for stale in (sources, details):
            stale.unlink(missing_ok=True)
        if self.sources:
            _SOURCES.write(sources, [_SOURCES.table({"source": self.source})], names=self.sources)
        if described := sorted(self.aliases.keys() | self.definitions.keys()):
            columns = {
                "concept": described,
                "aliases": [self.aliases.get(each, []) for each in described],
                "definition": list(map(self.definitions.get, described)),
            }
            _DETAILS.write(details, [_DETAILS.table(columns)])

    @classmethod
    def load(cls, folder: Path) -> "KnowledgeGraph":
        concepts, _ = _CONCEPTS.read(folder / "concepts.parquet")
        edges, header = _EDGES.read(folder / "edges.parquet")
        more: dict[str, Any] = {}
        if (path := folder / "sources.parquet").exists():
            sources, about = _SOURCES.read(path)
            more |= {"sources": tuple(about["names"]), "source": sources["source"].to_numpy()}
        if (path := folder / "details.parquet").exists():
            described, *columns = _DETAILS.read(path)[0].to_pydict().values()
            for name, column in zip(("aliases", "definitions"), columns, strict=True):
                more[name] = {at: each for at, each in zip(described, column, strict=True) if each}
        return cls(
            **more,
            concepts=concepts["name"].to_pylist(),
            degree=concepts["degree"].to_numpy(),
            merges=_merges(header),
            **{name: edges[name].to_numpy() for name in _EDGES.schema.names},
        )


def stored_merges(folder: Path) -> dict[str, Merge]:
    with _EDGES.open(folder / "edges.parquet") as (_, header):
        return _merges(header)


def _merges(header: dict[str, Any]) -> dict[str, Merge]:
    return {name: Merge(*merge) for name, merge in header["merges"].items()}


def build_graph(
    facts: pa.Table, merges: Mapping[str, Merge], params: KnowledgeParams
) -> KnowledgeGraph:
    """Index a table of head, relation, tail and weight, all of whose relations are in `merges`.

    Of the facts that merge into one edge, the heaviest is remembered as its source. A further
    column, `source`, may name the file of each.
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

    if len(names) > MAX_CONCEPTS:
        raise KegclError(f"the graph has more concepts than the limit of {MAX_CONCEPTS:,}")
    order = np.lexsort((source_relation, -weight, key := _edge_key(head, tail, relation)))
    edges = order[np.diff(key[order], prepend=-1) != 0]
    degree = np.bincount(np.concatenate([head[edges], tail[edges]]), minlength=len(names))

    hubs = pa.array([normalize_term(hub) for hub in params.drop_hubs], pa.string())
    is_hub = pc.is_in(names, hubs).to_numpy(zero_copy_only=False)
    dropped = is_hub[head] | is_hub[tail]
    unwanted = set(map(relation_key, params.drop_relations))
    dropped |= np.array([relation_key(name) in unwanted for name in relations])[relation]
    if params.drop_self_loops:
        dropped |= head == tail
    edges, origin = edges[~dropped[edges]], {}
    if "source" in facts.column_names:
        files = pc.dictionary_encode(facts["source"].combine_chunks())
        origin = {
            "sources": tuple(files.dictionary.to_pylist()),
            "source": files.indices.to_numpy()[edges].astype(np.int16),
        }
    return KnowledgeGraph(
        **origin,
        concepts=names.to_pylist(),
        degree=degree.astype(np.int32),
        merges=merges,
        head=head[edges],
        tail=tail[edges],
        relation=relation[edges].astype(np.int16),
        source_relation=source_relation[edges].astype(np.int16),
        weight=weight[edges].astype(np.float32),
    )


def _edge_key(head: np.ndarray, tail: np.ndarray, relation: np.ndarray) -> np.ndarray:
    """In the order of the three. It stays the same when concepts are added."""
    return (head.astype(np.int64) * MAX_CONCEPTS + tail) * 2048 + relation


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


def outermost(mentions: Sequence[Mention]) -> list[Mention]:
    """Those that lie within no longer one, in their order."""
    kept, reach = set(), -1
    for start, end in sorted(
        {(each.start, each.end) for each in mentions}, key=lambda at: (at[0], -at[1])
    ):
        if end > reach:
            kept.add((start, reach := end))
    return [each for each in mentions if (each.start, each.end) in kept]
