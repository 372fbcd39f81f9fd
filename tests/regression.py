"""A tiny task for the training loop."""

import torch
from torch import nn

from kegcl.presets import load_preset
from kegcl.training.loop import fit


class Points:
    def __init__(self, values):
        self.values = torch.as_tensor(values, dtype=torch.float32)

    def plan(self, batch_size, *, shuffle_seed):
        return list(torch.arange(len(self.values)).split(batch_size))

    def batch(self, examples):
        return self.values[examples]


class Regression(nn.Module):
    """Fits the first column from the other two, and notes the dtype that it computed in."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.line = nn.Linear(2, 1)

    def forward(self, batch):
        guess = self.line(batch[:, 1:])[:, 0]
        self.dtype = guess.dtype
        return {"loss": (guess - batch[:, 0]).square().mean()}


POINTS = 3 * torch.randn(10, 3, generator=torch.Generator().manual_seed(0))


def train(model, points=POINTS, validate=None, checkpoints=None, **changes):
    rising = iter(range(100))
    history = fit(
        model,
        Points(points),
        learning_rates=[(model, 0.1)],
        validate=validate or (lambda: {"accuracy": next(rising), "loss": 0}),
        monitor="accuracy",
        params=load_preset("sample", {"train": {"precision": "float32"} | changes}).train,
        seed=0,
        checkpoints=checkpoints,
    )
    model.cpu()
    return history
