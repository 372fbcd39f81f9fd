"""One vector for each graph, from its nodes."""

from torch import Tensor, nn

from kegcl.nn._kernels.segments import group_reduce, group_sum
from kegcl.nn.graph import GraphBatch


class MeanReadout(nn.Module):
    """g = the mean of a graph's nodes.

    Shapes: x [nodes, width], node_mask [nodes], true for nodes to keep → [graphs, width].
    """

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        return _means(x, graph.batch, graph.graph_count, node_mask)


class MaxReadout(nn.Module):
    """g = the largest of each feature over a graph's nodes, or 0 without any.

    Shapes: x [nodes, width] → [graphs, width].
    """

    def forward(self, x: Tensor, graph: GraphBatch) -> Tensor:
        return group_reduce(x.T, graph.batch, graph.graph_count, "amax").T


class TypedReadout(nn.Module):
    """g = W [m_1; …; m_T], where m_t is the mean of a graph's nodes of type t, or 0 without any.

    A few nodes of one type are then not drowned by the many of another.

    Shapes: x [nodes, width], node_mask [nodes], true for nodes to keep → [graphs, width].
    """

    def __init__(self, *, width: int, node_type_count: int) -> None:
        super().__init__()
        self.combine = nn.Linear(node_type_count * width, width)

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        types = graph.node_type_count
        means = _means(
            x, graph.batch * types + graph.node_type, graph.graph_count * types, node_mask
        )
        return self.combine(means.view(graph.graph_count, -1))


def _means(x: Tensor, group: Tensor, count: int, node_mask: Tensor | None) -> Tensor:
    if node_mask is not None:
        group = group.masked_fill(~node_mask, count)  # a spare group, cut off below
    sums = x.new_zeros(count + 1, x.size(1)).index_add_(0, group, x)
    sizes = group_sum(x.new_ones(len(x)), group, count + 1)
    return (sums / sizes.clamp(min=1).unsqueeze(1))[:count]
