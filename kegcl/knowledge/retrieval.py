"""Two-hop subgraphs around sets of concepts, many at a time."""

from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from scipy import sparse

from kegcl._io.ragged import Ragged, offsets_from_lengths
from kegcl.knowledge import _kernels
from kegcl.knowledge.graph import KnowledgeGraph

if TYPE_CHECKING:
    from kegcl.knowledge._edits import Edit

#: Of each length for a choice, and the most neighbours of the topics that a third hop goes on from.
_ROUTES, _FOLLOWED = 8, 200


class SubgraphEdges(NamedTuple):
    """Edges of each subgraph. Ends are positions among that subgraph's nodes."""

    head: Ragged
    tail: Ragged
    relation: Ragged


class SubgraphRetriever:
    """A graph's adjacency, arranged for finding bridges and induced edges."""

    def __init__(self, graph: KnowledgeGraph) -> None:
        count = len(graph.concepts)
        linked = np.ones(len(graph.head), bool), (graph.head, graph.tail)
        directed = sparse.csr_array(linked, shape=(count, count))
        undirected = directed + directed.T
        self._neighbors = Ragged(
            undirected.indices.astype(np.int32), undirected.indptr.astype(np.int64)
        )

        # Listing each edge under its end of lower degree, as triangle counting does, leaves
        # hubs with short lists. Hubs are in most subgraphs, so their lists are most of the work.
        degree = self._neighbors.lengths
        head_owns = degree[graph.head] <= degree[graph.tail]
        owner = np.where(head_owns, graph.head, graph.tail)
        order = np.argsort(owner, kind="stable")
        self._other_end = Ragged(
            np.where(head_owns, graph.tail, graph.head)[order].astype(np.int32),
            offsets_from_lengths(np.bincount(owner, minlength=count)),
        )
        self._head_owns = head_owns[order]
        self._relation = graph.relation[order]

    def _after_edit(self, edit: "Edit") -> Self:
        """In a few copies of the arrays, where building anew would sort them."""
        edited, count = copy(self), len(edit.graph.concepts)
        head, tail = edit.head, edit.tail
        neighbors, others = (each.with_rows(count) for each in (self._neighbors, self._other_end))
        columns = self._head_owns, self._relation
        if edit.is_added:
            head_owns = len(neighbors[head]) <= len(neighbors[tail])
            owner, other = (head, tail) if head_owns else (tail, head)
            place = others.offsets[owner]
            others = others.inserted(owner, other)
            row = zip(columns, (head_owns, edit.relation), strict=True)
            edited._head_owns, edited._relation = (np.insert(at, place, new) for at, new in row)
        else:
            owner, place = next(
                (one, at)
                for one, other, owns in ((head, tail, True), (tail, head, False))
                for at in others.offsets[one] + np.flatnonzero(others[one] == other)
                if (self._head_owns[at], self._relation[at]) == (owns, edit.relation)
            )
            others = others.deleted(owner, place)
            edited._head_owns, edited._relation = (np.delete(at, place) for at in columns)
        are_linked = tail in others[head] or head in others[tail]
        for one, other in {(head, tail), (tail, head)}:
            found = neighbors.offsets[one] + np.flatnonzero(neighbors[one] == other)
            if are_linked and not len(found):
                neighbors = neighbors.inserted(one, other)
            elif len(found) and not are_linked:
                neighbors = neighbors.deleted(one, found[0])
        edited._neighbors, edited._other_end = neighbors, others
        return edited

    def nodes(self, seeds: Ragged, *, max_bridges: int | None = None) -> Ragged:
        """Each row's distinct seeds, as given, then by id the concepts that link two of them.

        Over `max_bridges`, those that link the most seeds are kept, and then the lower ids.
        """
        neighbors = self._neighbors
        limit = len(neighbors) if max_bridges is None else max_bridges
        return Ragged(
            *_kernels.add_bridges(
                seeds.values, seeds.offsets, neighbors.values, neighbors.offsets, limit
            )
        )

    def _on_routes(
        self, topics: list[int], targets: list[list[int]], hops: int
    ) -> Iterator[list[int]]:
        """For each list of targets, the concepts between it and the topics on a few routes.

        Routes through the concepts with the fewest neighbours are taken, as they say the most.
        """
        near = (
            np.unique(self._neighbors.take(np.array(topics, np.int64)).values)
            if hops > 1
            else np.empty(0, np.int64)
        )
        offsets = self._neighbors.offsets
        near = near[np.argsort(offsets[near + 1] - offsets[near], kind="stable")]
        further = self._neighbors.take(near[: _FOLLOWED * (hops > 2)])
        is_new = ~np.isin(further.values, topics)
        first, second = near[further.row_of_value[is_new]], further.values[is_new]
        for own in targets:
            beside = self._neighbors.take(np.array(own, np.int64)).values
            found = near[np.isin(near, beside)][:_ROUTES].tolist()
            if len(second):
                longer = np.flatnonzero(np.isin(second, beside) & ~np.isin(first, own))[:_ROUTES]
                found += np.column_stack([first[longer], second[longer]]).ravel().tolist()
            yield [each for each in dict.fromkeys(found) if each not in topics and each not in own]

    def best_neighbors(
        self, centres: Ragged, members: Ragged, scores: np.ndarray, *, count: int
    ) -> np.ndarray:
        """For each centre, the mean of the `count` highest scores of its row's adjacent members.

        It is 0 where none is adjacent. `scores` has a value for each member.
        """
        rows = centres.values, centres.offsets, members.values, members.offsets
        neighbors = self._neighbors
        return _kernels.best_neighbors(*rows, scores, neighbors.values, neighbors.offsets, count)

    def edges(self, nodes: Ragged) -> SubgraphEdges:
        """Every edge of the graph among each row's nodes, once. Rows hold 32,767 nodes at most."""
        if nodes.lengths.max(initial=0) > np.iinfo(np.int16).max:
            raise ValueError("a subgraph has more than 32,767 nodes; cap it first")
        places, owners, others, offsets = _kernels.induced_edges(
            nodes.values, nodes.offsets, self._other_end.values, self._other_end.offsets
        )
        head_owns = self._head_owns[places]
        return SubgraphEdges(
            head=Ragged(np.where(head_owns, owners, others), offsets),
            tail=Ragged(np.where(head_owns, others, owners), offsets),
            relation=Ragged(self._relation[places], offsets),
        )


def similarities(vectors: np.ndarray, rows: Ragged, queries: np.ndarray) -> np.ndarray:
    """For each value v of each row i, the inner product of `vectors[v]` and `queries[i]`."""
    return _kernels.row_similarities(vectors, rows.values, rows.offsets, queries)


def most_relevant(nodes: Ragged, *, tier: np.ndarray, relevance: np.ndarray, limit: int) -> Ragged:
    """Positions in `nodes.values` of each row's best `limit` nodes, best first.

    A lower tier comes first, then a higher relevance, then a lower id.
    """
    row = nodes.row_of_value
    order = np.lexsort((nodes.values, -relevance, tier, row))
    rank = np.arange(len(order)) - nodes.offsets[row]
    return Ragged(order[rank < limit], offsets_from_lengths(np.minimum(nodes.lengths, limit)))


def pagerank(nodes: Ragged, edges: SubgraphEdges) -> np.ndarray:
    """Each node's PageRank within its subgraph, edges taken as undirected."""
    head, tail = edges.head, edges.tail
    return _kernels.pagerank(nodes.offsets, head.values, tail.values, head.offsets)
