"""The head that turns a choice's features into its score."""

from torch import Tensor, nn


class GatedScorer(nn.Module):
    """score = MLP(σ(W v) ⊙ v).

    Shapes: v [choices, width] → [choices].
    """

    def __init__(self, *, width: int, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.gate = nn.Linear(width, width)
        # A last bias would shift all of a question's scores alike, and so learn nothing.
        self.mlp = nn.Sequential(
            nn.Linear(width, hidden_width), nn.GELU(), nn.Linear(hidden_width, 1, bias=False)
        )

    def forward(self, v: Tensor) -> Tensor:
        v = self.dropout(v)
        return self.mlp(self.gate(v).sigmoid() * v).squeeze(1)
