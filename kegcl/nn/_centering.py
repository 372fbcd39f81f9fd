"""Taking away what all of a language model's vectors have in common."""

import torch
from torch import Tensor, nn

_MOMENTUM, _LEAST_VARIANCE = 0.2, 1e-8


class Centering(nn.Module):
    """out = (z − μ) / 2σ. μ is the mean of recent vectors, and σ their entries' spread about it.

    RoBERTa's vectors are mostly one fixed direction, which drowns what tells choices apart. The
    gradient is that of centring by the batch's own μ and σ, as in batch renormalisation. So the
    language model gains nothing by making all vectors alike, which it would otherwise often do
    while the graph side learns faster. Shapes: [choices, width] → the same.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.tensor(0.5))

    def start_from(self, z: Tensor) -> None:
        mean, spread = _moments(z)
        self.mean.copy_(mean)
        self.spread.copy_(spread)

    def forward(self, z: Tensor) -> Tensor:
        if not (self.training and z.requires_grad):
            return (z - self.mean) / (2 * self.spread)
        mean, spread = _moments(z)
        with torch.no_grad():
            self.mean.lerp_(mean, _MOMENTUM)
            self.spread.lerp_(spread, _MOMENTUM)
        return ((z - mean) / spread * spread.detach() + mean.detach() - self.mean) / (
            2 * self.spread
        )


def less_group_means(z: Tensor, group: Tensor, count: int) -> Tensor:
    """Each row less the mean of its group's. Shapes: z [rows, width], group [rows] → z's."""
    sums = z.new_zeros(count, z.shape[1]).index_add(0, group, z)
    sizes = z.new_zeros(count).index_add(0, group, z.new_ones(len(z)))
    return z - (sums / sizes[:, None]).index_select(0, group)


def _moments(z: Tensor) -> tuple[Tensor, Tensor]:
    mean = z.mean(dim=0)
    return mean, ((z - mean).square().mean() + _LEAST_VARIANCE).sqrt()
