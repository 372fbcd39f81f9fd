"""Attentive fusion of a text's vector into its graph's nodes."""

from torch import Tensor, nn

from kegcl.nn._kernels.segments import group_softmax, group_sum, spread


class AttentiveFusion(nn.Module):
    """a = softmax over a graph's n nodes of ⟨W z, x_k⟩ / √width, and out_k = n · a_k · x_k.

    The factor n makes uniform attention change nothing, whatever the graph's size.

    Shapes: x [nodes, width], z [graphs, text_width], batch [nodes] → [nodes, width].
    """

    def __init__(self, *, text_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(text_width, width, bias=False)

    def forward(self, x: Tensor, z: Tensor, batch: Tensor) -> Tensor:
        logits = (self.query(z).index_select(0, batch) * x).sum(dim=1) * x.size(1) ** -0.5
        size = spread(group_sum(x.new_ones(len(x)), batch, len(z)), batch)
        return x * (size * group_softmax(logits, batch, len(z))).unsqueeze(1)
