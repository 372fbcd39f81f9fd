"""A graph with one fact more or less. The graph that it came from stays as it was."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from kegcl._io.reading.records import clean_text
from kegcl._runtime.messages import listed
from kegcl.errors import KegclError
from kegcl.knowledge._spelling import plain_name
from kegcl.knowledge.graph import (
    EDGE_COLUMNS,
    MAX_RELATIONS,
    KnowledgeGraph,
    Merge,
    _edge_key,
    relation_key,
)
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS, bare_name, term_text, told_apart
from kegcl.params import KnowledgeParams

#: The source of a fact that a program added.
ADDED = "added"


class Edit(NamedTuple):
    graph: KnowledgeGraph
    head: int
    tail: int
    relation: int
    is_added: bool
    #: Whether relations were renumbered or aliases changed, so that indexes must be built anew.
    is_sweeping: bool


def with_fact(
    graph: KnowledgeGraph, fact: tuple[str, str, str], params: KnowledgeParams, *, source: str
) -> Edit | None:
    """None if the graph has it already."""
    start, words, end, source = map(_checked, (*fact, source))
    if is_new_relation := (name := _relation(graph, words)) is None:
        if len(graph.relations) >= MAX_RELATIONS:
            raise KegclError(f"the graph has reached the limit of {MAX_RELATIONS:,} relations")
        graph = with_merges(graph, graph.merges | {words: Merge(relation_key(words))})
    name, count = name or words, len(graph.concepts)
    known = [_concept(graph, text) for text in (start, end)]
    added = {
        plain_name(text): 0 for text, at in zip((start, end), known, strict=True) if at is None
    }
    added = {text: count + at for at, text in enumerate(added)}
    ends = [
        added[plain_name(text)] if at is None else at
        for text, at in zip((start, end), known, strict=True)
    ]
    head, tail, relation, place, is_there = _locate(graph, ends, name)
    if is_there:
        return None
    if not graph.sources:  # as in a model of an earlier release
        graph = replace(graph, sources=("",), source=np.zeros(len(graph.head), np.int16))
    sources = tuple(dict.fromkeys([*graph.sources, source]))
    row = head, tail, relation, list(graph.merges).index(name), 1.0, sources.index(source)
    columns = {
        column: np.insert(getattr(graph, column), place, value)
        for column, value in zip(EDGE_COLUMNS, row, strict=True)
    }
    degree = np.pad(graph.degree, (0, len(added)))
    np.add.at(degree, ends, 1)
    concepts = graph.concepts + list(added) if added else graph.concepts
    edited = _changed(graph, added, **columns, concepts=concepts, degree=degree, sources=sources)
    vars(edited)["_edge_keys"] = np.insert(graph._edge_keys, place, _key(head, tail, relation))
    if is_synonym := _is_synonym(name, params):
        edited = _with_synonym(edited, head, tail, is_added=True)
    return Edit(edited, head, tail, relation, True, is_new_relation or is_synonym)


def without_fact(
    graph: KnowledgeGraph, fact: tuple[str, str, str], params: KnowledgeParams
) -> Edit:
    """Its concepts stay."""
    start, words, end = map(_checked, fact)
    name, ends = _relation(graph, words), [_concept(graph, text) for text in (start, end)]
    missing = KegclError(f"the graph has no fact {(start, words, end)!r:.200}")
    if name is None or ends[0] is None or ends[1] is None:
        raise missing
    head, tail, relation, place, is_there = _locate(graph, [ends[0], ends[1]], name)
    if not is_there:
        raise missing
    present = [column for column in EDGE_COLUMNS if len(getattr(graph, column))]
    columns = {column: np.delete(getattr(graph, column), place) for column in present}
    np.subtract.at(degree := graph.degree.copy(), [head, tail], 1)
    edited = _changed(graph, {}, **columns, degree=degree)
    vars(edited)["_edge_keys"] = np.delete(graph._edge_keys, place)
    if is_synonym := _is_synonym(name, params):
        edited = _with_synonym(edited, head, tail, is_added=False)
    return Edit(edited, head, tail, relation, False, is_synonym)


def with_merges(graph: KnowledgeGraph, merges: Mapping[str, Merge]) -> KnowledgeGraph:
    """The same edges among other relations, which must hold all that they use."""
    other = replace(graph, merges=dict(sorted(merges.items())))

    def renumbered(column: np.ndarray, before: list[str], after: list[str]) -> np.ndarray:
        place = {name: at for at, name in enumerate(after)}
        return np.array([place.get(name, -1) for name in before], np.int16)[column]

    return replace(
        other,
        relation=renumbered(graph.relation, graph.relations, other.relations),
        source_relation=renumbered(graph.source_relation, [*graph.merges], [*other.merges]),
    )


def _checked(text: object) -> str:
    if not (isinstance(text, str) and (clean := clean_text(text)) and clean.isprintable()):
        raise KegclError(f"each part of a fact must be plain text and not empty, got {text!r:.60}")
    if len(clean) > MAX_TERM_CHARACTERS:
        raise KegclError(
            f"a part of a fact is over the limit of {MAX_TERM_CHARACTERS:,} characters"
        )
    return clean


def _relation(graph: KnowledgeGraph, words: str) -> str | None:
    key = relation_key(words.removeprefix("/r/"))
    return next((name for name in graph.merges if relation_key(name) == key), None)


def _concept(graph: KnowledgeGraph, text: str) -> int | None:
    """By its name as an answer shows it or as a file gave it, or by an alias."""
    name = plain_name(bare_name(text))
    if bare_name(text) != text:
        name = told_apart(name, text.rpartition("⟨")[2][:-1])
    for each in (text.replace(" ", "_"), name):
        if each in graph._numbers:
            return graph._numbers[each]
    if len(meant := graph._also_named.get(name, [])) > 1:
        names = listed(term_text(graph.concepts[at]) for at in meant)
        raise KegclError(f"{text!r} could be any of {names}; give one of those")
    return meant[0] if meant else None


def _locate(graph: KnowledgeGraph, ends: list[int], name: str) -> tuple[int, int, int, int, bool]:
    """An edge's head, tail and relation, its place among the edges, and whether it is there."""
    merge = graph.merges[name]
    head, tail = ends[::-1] if merge.swaps_ends else ends
    key = _key(head, tail, relation := graph.relations.index(merge.relation))
    place = int(np.searchsorted(graph._edge_keys, key))
    return head, tail, relation, place, key in graph._edge_keys[place : place + 1]


def _key(head: int, tail: int, relation: int) -> np.int64:
    return _edge_key(np.array([head]), np.array([tail]), np.array([relation]))[0]


def _changed(graph: KnowledgeGraph, added: dict[str, int], **changes: Any) -> KnowledgeGraph:
    """It keeps the tables of names, which take as long to make as the rest of an edit."""
    edited, numbers = replace(graph, **changes), cast(dict[str, int], graph._numbers)
    maps = numbers.maps if isinstance(numbers, ChainMap) else [dict[str, int](), numbers]
    vars(edited)["_numbers"] = ChainMap({**maps[0], **added}, maps[1])
    vars(edited)["_also_named"] = graph._also_named
    return edited


def _is_synonym(name: str, params: KnowledgeParams) -> bool:
    return relation_key(name) in map(relation_key, params.synonyms)


def _with_synonym(graph: KnowledgeGraph, one: int, other: int, *, is_added: bool) -> KnowledgeGraph:
    aliases = dict(graph.aliases)
    for concept, named in ((one, other), (other, one)):
        name, known = {bare_name(graph.concepts[named])}, {*aliases.pop(concept, [])}
        if kept := sorted(known | name if is_added else known - name):
            aliases[concept] = kept
    return replace(graph, aliases=aliases)
