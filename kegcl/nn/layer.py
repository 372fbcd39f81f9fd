"""What every graph layer is called with."""

from torch import Tensor, nn

from kegcl.nn.graph import GraphBatch


class GraphLayer(nn.Module):
    """One round of messages, with no activation after it. Messages run from source to target.

    `edge_mask` is true for the edges to keep. A mask of floats scales them: at 0 an edge is as if
    absent, and at 1 whole.

    Shapes: x [nodes, in_width], edge_mask [edges] → [nodes, out_width].
    """

    def forward(self, x: Tensor, graph: GraphBatch, edge_mask: Tensor | None = None) -> Tensor:
        raise NotImplementedError
