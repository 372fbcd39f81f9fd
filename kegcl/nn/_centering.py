"""Taking away what all of a language model's vectors have in common."""

import torch
from torch import Tensor, nn


class Centering(nn.Module):
    """out = (z − μ) / 2σ. μ is the mean of some vectors, and σ their entries' spread about it.

    RoBERTa's vectors are mostly one fixed direction. Uncentred, every step on the layers after it
    moves all choices alike, and drowns what tells them apart. Shapes: [choices, width] → the same.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.tensor(0.5))

    def measure(self, z: Tensor) -> None:
        """Once, since the layers after it then learn under these values."""
        if not self.mean.any():
            self.mean.copy_(z.mean(dim=0))
            if (spread := (z - self.mean).square().mean().sqrt()) > 1e-4:
                self.spread.copy_(spread)

    def forward(self, z: Tensor) -> Tensor:
        return (z - self.mean) / (2 * self.spread)
