"""Typed graphs, batched as one graph with no edges between its parts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import torch
from torch import Tensor

from kegcl.nn._kernels.segments import spread
from kegcl.nn._kernels.sparse import Adjacency, stable_order

_Result = TypeVar("_Result")


def edge_kind_count(node_type_count: int, edge_type_count: int) -> int:
    """Every (source type, edge type, target type), and then a self-loop for each node type."""
    return node_type_count * edge_type_count * node_type_count + node_type_count


@dataclass(frozen=True, kw_only=True)
class GraphBatch:
    """Structure alone, with no features. Layers share the sorted edges that it caches.

    Shapes: edge_index [2, edges] as (source, target); edge_type [edges]; node_type [nodes];
    batch [nodes], the graph of each node.
    """

    edge_index: Tensor
    edge_type: Tensor
    node_type: Tensor
    batch: Tensor
    graph_count: int
    node_type_count: int
    edge_type_count: int
    #: [edge_type_count, learnt types], where the layers have weights for other types than these:
    #: how much of each learnt type an edge type is.
    _type_mixture: Tensor | None = None
    #: [edge_type_count, width], for layers whose messages depend on a relation's name.
    _type_vectors: Tensor | None = None

    @classmethod
    def untyped(cls, edge_index: Tensor, node_count: int) -> Self:
        """One graph, with one type of node and one of edge."""
        return cls(
            edge_index=edge_index,
            edge_type=edge_index.new_zeros(edge_index.size(1)),
            node_type=edge_index.new_zeros(node_count),
            batch=edge_index.new_zeros(node_count),
            graph_count=1,
            node_type_count=1,
            edge_type_count=1,
        )

    @property
    def node_count(self) -> int:
        return len(self.batch)

    def _by_own_kind(self, table: Tensor) -> Tensor:
        """From [rows, kinds of the learnt types] to [rows, this graph's kinds]."""
        return table if self._type_mixture is None else self._mixed(table, self._type_mixture)

    def _by_learnt_kind(self, table: Tensor) -> Tensor:
        """The other way."""
        return table if self._type_mixture is None else self._mixed(table, self._type_mixture.T)

    def _mixed(self, table: Tensor, mixture: Tensor) -> Tensor:
        types = self.node_type_count
        by_type = table[:, :-types].unflatten(1, (types, -1, types))
        return torch.cat([(mixture @ by_type).flatten(1), table[:, -types:]], dim=1)

    def kept(self, key: Hashable, compute: Callable[[], _Result]) -> _Result:
        """What one layer works out from the structure alone, for the next to reuse."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    @cached_property
    def _kept(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def adjacency(self) -> Adjacency:
        """The edges, and a self-loop on each node."""
        count = len(self.node_type)
        nodes = torch.arange(count, device=self.node_type.device)
        source, target = (self._arrange(end, nodes) for end in self.edge_index)
        return Adjacency(source, target, source_count=count, target_count=count)

    @cached_property
    def edge_kind(self) -> Tensor:
        """The kind of each edge of `adjacency`; see `edge_kind_count`."""
        types, relations = self.node_type_count, self.edge_type_count
        source_type, target_type = (spread(self.node_type, end) for end in self.edge_index)
        kind = (source_type * relations + self.edge_type) * types + target_type
        return self._arrange(kind, types * relations * types + self.node_type)

    @cached_property
    def kind_adjacency(self) -> Adjacency:
        """The edges of `adjacency`, each running from its kind to its target."""
        return Adjacency(
            self.edge_kind,
            self.adjacency.target,
            source_count=edge_kind_count(self.node_type_count, self.edge_type_count),
            target_count=len(self.node_type),
        )

    def in_adjacency_order(self, edge_values: Tensor, *, self_loops: float) -> Tensor:
        """Values for `edge_index`, and one value for all self-loops, in `adjacency`'s order."""
        return self._arrange(edge_values, edge_values.new_full(self.node_type.shape, self_loops))

    def adjacency_weights(
        self, edge_mask: Tensor | None, *, self_loops: float, dtype: torch.dtype
    ) -> Tensor:
        """A mask as weights in `adjacency`'s order. Without one, every edge weighs 1."""
        weight = torch.ones_like(self.edge_type) if edge_mask is None else edge_mask
        return self.in_adjacency_order(weight.to(dtype), self_loops=self_loops)

    def _arrange(self, for_edges: Tensor, for_loops: Tensor) -> Tensor:
        return torch.cat([for_edges, for_loops]).gather(0, self._order)

    @cached_property
    def _order(self) -> Tensor:
        nodes = torch.arange(len(self.node_type), device=self.node_type.device)
        return stable_order(torch.cat([self.edge_index[1], nodes]), len(nodes))
