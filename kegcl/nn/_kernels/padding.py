"""A batch's nodes laid out graph by graph, for dense attention."""

from typing import NamedTuple

import torch
from torch import Tensor

from kegcl.nn._kernels.segments import spread
from kegcl.nn._kernels.sparse import stable_order
from kegcl.nn.graph import GraphBatch


class Padding(NamedTuple):
    #: Each node's place in a flattened [graphs, size].
    slot: Tensor
    graph_count: int
    #: The largest graph's nodes, and at least 1. Finding it waits for a GPU, once a batch.
    size: int

    @staticmethod
    def of(graph: GraphBatch) -> "Padding":
        return graph.kept("padding", lambda: _padding(graph))

    def pad(self, values: Tensor) -> Tensor:
        """[nodes, ...] → [graphs, size, ...], with zeros where there is no node."""
        room = values.new_zeros(self.graph_count * self.size, *values.shape[1:])
        return room.index_copy(0, self.slot, values).unflatten(0, (self.graph_count, self.size))

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.slot)


def _padding(graph: GraphBatch) -> Padding:
    order = stable_order(graph.batch, graph.graph_count)
    owner = spread(graph.batch, order)
    place = torch.arange(len(owner), device=owner.device) - torch.searchsorted(owner, owner)
    size = int(place.max()) + 1 if len(place) else 1
    slot = torch.empty_like(place).scatter_(0, order, owner * size + place)
    return Padding(slot, graph.graph_count, size)
