import pytest
import torch
from torch import nn
from torch.testing import assert_close

from kegcl.errors import KegclError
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


def train(model, points=POINTS, validate=None, **changes):
    rising = iter(range(100))
    history = fit(
        model,
        Points(points),
        learning_rates=[(model, 0.1)],
        validate=validate or (lambda: {"accuracy": next(rising), "loss": 0}),
        monitor="accuracy",
        params=load_preset("sample", {"train": {"precision": "float32"} | changes}).train,
        seed=0,
    )
    model.cpu()
    return history


def test_equals_a_plain_loop_with_warm_up_decay_and_clipping():
    model, plain = Regression(), Regression()
    train(model, epochs=2, batch_size=4, warmup_share=0.3, weight_decay=0.5, max_gradient_norm=2)
    groups = [{"params": [plain.line.weight], "weight_decay": 0.5}, {"params": [plain.line.bias]}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0)
    for batch, factor in zip(POINTS.split(4) * 2, [0.5, 1, 1, 0.75, 0.5, 0.25], strict=True):
        for group in optimizer.param_groups:
            group["lr"] = 0.1 * factor
        optimizer.zero_grad()
        plain(batch)["loss"].backward()
        nn.utils.clip_grad_norm_(plain.parameters(), 2)
        optimizer.step()
    assert_close(model.state_dict(), plain.state_dict())


def test_accumulating_uneven_batches_equals_one_large_batch():
    whole, accumulated = Regression(), Regression()
    train(whole, epochs=3, batch_size=10)
    train(accumulated, epochs=3, batch_size=4, accumulation_steps=3)
    assert_close(accumulated.state_dict(), whole.state_dict())


def test_stops_early_and_keeps_the_best_epoch_with_loss_breaking_ties():
    model, seen = Regression(), []
    results = iter([(0.5, 1.0), (0.7, 0.9), (0.7, 0.8), (0.6, 0.1), (0.7, 0.85), (0.9, 0.1)])

    def validate():
        seen.append(model.line.weight.detach().cpu().clone())
        return dict(zip(("accuracy", "loss"), next(results), strict=True))

    history = train(model, validate=validate, epochs=6, patience=2)
    assert (history.best_epoch, len(history.epochs)) == (3, 5)
    assert torch.equal(model.line.weight, seen[2])
    assert not torch.equal(model.line.weight, seen[4])


def test_bfloat16_applies_to_training_alone():
    model = Regression()
    train(model, precision="bfloat16")
    assert model.dtype == torch.bfloat16
    model(POINTS)
    assert model.dtype == torch.float32


def test_non_finite_loss_stops_training():
    with pytest.raises(KegclError, match="the loss became nan by step 1"):
        train(Regression(), points=[[torch.nan, 0, 0]])


def test_running_out_of_memory_names_the_parameter_to_lower():
    class Hungry(Regression):
        def forward(self, batch):
            raise torch.OutOfMemoryError

    with pytest.raises(KegclError, match=r"lower train\.batch_size \(4\)"):
        train(Hungry(), batch_size=4)
