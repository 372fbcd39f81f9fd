"""What a few facts lead to from some concepts, grouped by the relations on the way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kegcl._io.ragged import concatenated_ranges
from kegcl.knowledge.graph import KnowledgeGraph

# Of a group's ends, only so many are followed further. A hub would lead to the whole graph.
_FOLLOWED = 200


class Reach(NamedTuple):
    """All that one topic leads to by one series of relations."""

    topic: int
    #: Each is twice a source relation's number, plus 1 where it is followed against its edge.
    steps: tuple[int, ...]
    #: Ascending. The topic may be among them.
    ends: np.ndarray


def reaches(graph: KnowledgeGraph, topics: Sequence[int], hops: int, *, most: int) -> list[Reach]:
    """Up to `most`, the shortest first and then by topic. No edge is followed straight back."""
    groups = [Reach(topic, (), np.array([topic])) for topic in topics]
    group, node, last = np.arange(len(topics)), np.array(topics, np.int64), np.full(len(topics), -1)
    found: list[Reach] = []
    for _ in range(hops):
        if not len(node) or len(found) >= most:
            break
        start, end, edge, step = _leaving(graph, node)
        first = np.searchsorted(start, node)
        counts = np.searchsorted(start, node, side="right") - first
        at, source = concatenated_ranges(first, counts), np.repeat(np.arange(len(node)), counts)
        is_new = edge[at] != last[source]
        at, source = at[is_new], source[is_new]
        keys, place = np.unique((group[source] << 12 | step[at]) << 32 | end[at], return_index=True)
        kinds, starts, group = np.unique(keys >> 32, return_index=True, return_inverse=True)
        node, last = keys & 0xFFFFFFFF, edge[at[place]]
        groups = [
            Reach(groups[kind >> 12].topic, (*groups[kind >> 12].steps, kind & 0xFFF), ends)
            for kind, ends in zip(
                kinds.tolist()[: most - len(found)], np.split(node, starts[1:]), strict=False
            )
        ]
        found += groups
        kept = (group < len(groups)) & (np.arange(len(group)) - starts[group] < _FOLLOWED)
        group, node, last = group[kept], node[kept], last[kept]
    return found


def _leaving(graph: KnowledgeGraph, nodes: np.ndarray) -> list[np.ndarray]:
    """The start, end, edge and step of every way out of `nodes`, by start."""
    is_start = np.zeros(len(graph.concepts), bool)
    is_start[nodes] = True
    along, against = (np.flatnonzero(is_start[end]) for end in (graph.head, graph.tail))
    against = against[graph.head[against] != graph.tail[against]]
    edge = np.concatenate([along, against])
    start = np.concatenate([graph.head[along], graph.tail[against]])
    end = np.concatenate([graph.tail[along], graph.head[against]])
    step = 2 * graph.source_relation[edge].astype(np.int64) + (np.arange(len(edge)) >= len(along))
    order = np.argsort(start, kind="stable")
    return [each[order].astype(np.int64) for each in (start, end, edge, step)]
