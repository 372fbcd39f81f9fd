"""`graph.noise`: a graph with false facts among its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from kegcl.errors import KegclError
from kegcl.knowledge.graph import EDGE_COLUMNS, KnowledgeGraph, _edge_key

_SOURCE, _ROUNDS = "noise", 50


def with_noise(graph: KnowledgeGraph, share: float) -> KnowledgeGraph:
    """Every fact stays, and false ones are added until they are `share` of all.

    A false one is a true one with the tail of another of its relation. So hubs stay hubs, and
    neither its relation nor its weight gives it away. The draw is the same under every `seed`.
    """
    count, random = len(graph.head), np.random.default_rng(0)
    if not (wanted := round(count * share / (1 - share))):
        return graph
    by_relation = np.argsort(graph.relation, kind="stable")
    sizes = np.bincount(graph.relation)
    firsts = sizes.cumsum() - sizes
    like, tail = np.arange(count), graph.tail
    for _ in range(_ROUNDS):
        drawn = random.integers(count, size=wanted)
        own = graph.relation[drawn]
        other = graph.tail[by_relation[firsts[own] + random.integers(sizes[own])]]
        is_loop = graph.head[drawn] == other
        like, tail = np.append(like, drawn[~is_loop]), np.append(tail, other[~is_loop])
        keys = _edge_key(graph.head[like], tail, graph.relation[like])
        kept = np.sort(np.unique(keys, return_index=True)[1])[: count + wanted]
        like, tail = like[kept], tail[kept]
        if len(kept) == count + wanted:
            return _rebuilt(graph, like, tail, np.argsort(keys[kept]))
    raise KegclError(f"graph.noise: the graph is too small or too dense for {wanted:,} false facts")


def _rebuilt(
    graph: KnowledgeGraph, like: np.ndarray, tail: np.ndarray, order: np.ndarray
) -> KnowledgeGraph:
    """Each edge copies the one that `like` names, but for its tail. The true ones come first."""
    is_false = np.arange(len(like)) >= len(graph.head)
    names = [name for name in EDGE_COLUMNS if name != "source" or graph.sources]
    columns = {name: getattr(graph, name)[like] for name in names} | {"tail": tail}
    if graph.sources:
        columns["source"][is_false] = len(graph.sources)
    ends = np.append(columns["head"][is_false], tail[is_false])
    changes: dict[str, Any] = {name: each[order] for name, each in columns.items()}
    return replace(
        graph,
        **changes,
        degree=graph.degree + np.bincount(ends, minlength=len(graph.degree)).astype(np.int32),
        sources=(*graph.sources, _SOURCE) if graph.sources else (),
    )
