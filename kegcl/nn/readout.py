"""One vector for each graph, from its nodes."""

from torch import Tensor, nn

from kegcl.nn.graph import GraphBatch
from kegcl.nn.segments import group_sum


class MeanReadout(nn.Module):
    """g = the mean of a graph's nodes.

    Shapes: x [nodes, width], node_mask [nodes], true for nodes to keep → [graphs, width].
    """

    def forward(self, x: Tensor, graph: GraphBatch, node_mask: Tensor | None = None) -> Tensor:
        group, count = graph.batch, graph.graph_count
        if node_mask is not None:
            group = group.masked_fill(~node_mask, count)  # a spare group, cut off below
        sums = x.new_zeros(count + 1, x.size(1)).index_add_(0, group, x)
        sizes = group_sum(x.new_ones(len(x)), group, count + 1)
        return (sums / sizes.clamp(min=1).unsqueeze(1))[:count]
