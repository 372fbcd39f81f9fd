"""What node states are used for. Each head gives logits, before the softmax or the sigmoid."""

from torch import Tensor, nn

from kegcl.nn.graph import GraphBatch
from kegcl.nn.readout import MeanReadout


class NodeHead(nn.Module):
    """A node's classes are softmax(z_i).

    Shapes: z [nodes, classes], nodes [asked] → [asked, classes].
    """

    def forward(self, z: Tensor, nodes: Tensor) -> Tensor:
        return z.index_select(0, nodes)


class GraphHead(nn.Module):
    """A graph's classes are the softmax of the mean of its W z_i + b. An empty one's are b's.

    Shapes: z [nodes, width] → [graphs, classes].
    """

    def __init__(self, *, width: int, class_count: int) -> None:
        super().__init__()
        self.mean = MeanReadout()
        self.classify = nn.Linear(width, class_count)

    def forward(self, z: Tensor, graph: GraphBatch) -> Tensor:
        return self.classify(self.mean(z, graph))


class LinkHead(nn.Module):
    """The chance of an edge between i and j is sigmoid(⟨z_i, z_j⟩).

    Shapes: z [nodes, width], pairs [2, asked] → [asked].
    """

    def forward(self, z: Tensor, pairs: Tensor) -> Tensor:
        return (z.index_select(0, pairs[0]) * z.index_select(0, pairs[1])).sum(dim=1)
