"""One vector for each graph, from its nodes."""

from torch import Tensor, nn

from kegcl.nn.graph import GraphBatch
from kegcl.nn.segments import group_sum


class MeanReadout(nn.Module):
    """g = the mean of a graph's nodes.

    Shapes: x [nodes, width], node_mask [nodes], true for nodes to keep → [graphs, width].
    """

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        return _group_mean(x, graph.batch, graph.graph_count, node_mask)


class TypedMeanReadout(nn.Module):
    """g = W [the mean of a graph's nodes of each type], a type with no nodes giving zeros.

    Unlike the plain mean, it does not let a hundred bridges drown out one answer node.

    Shapes: x [nodes, width], node_mask [nodes], true for nodes to keep → [graphs, width].
    """

    def __init__(self, *, width: int, node_type_count: int) -> None:
        super().__init__()
        self.mix = nn.Linear(node_type_count * width, width)

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        types = graph.node_type_count
        group = graph.batch * types + graph.node_type
        means = _group_mean(x, group, graph.graph_count * types, node_mask)
        return self.mix(means.view(graph.graph_count, -1))


def _group_mean(x: Tensor, group: Tensor, count: int, mask: Tensor | None) -> Tensor:
    if mask is not None:
        group = group.masked_fill(~mask, count)  # a spare group, cut off below
    sums = x.new_zeros(count + 1, x.size(1)).index_add_(0, group, x)
    sizes = group_sum(x.new_ones(len(x)), group, count + 1)
    return (sums / sizes.clamp(min=1).unsqueeze(1))[:count]
