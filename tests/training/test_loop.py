import pytest
import torch
from torch import nn
from torch.testing import assert_close

from kegcl.errors import KegclError
from tests.regression import POINTS, Regression, train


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


def test_non_finite_input_is_named_before_any_weight_is_spoilt():
    model, points = Regression(), POINTS.clone()
    points[5, 1] = torch.nan
    with pytest.raises(KegclError, match="nan at step 2: line gets an input that is not finite"):
        train(model, points=points, batch_size=4)
    assert model.line.weight.isfinite().all()


def test_overflow_and_broken_first_weights_are_told_apart():
    model = Regression()
    nn.init.constant_(model.line.weight, 3e38)
    with pytest.raises(KegclError, match=r"at step 1: line overflows\. No weight has changed yet"):
        train(model)
    nn.init.constant_(model.line.weight, torch.nan)
    with pytest.raises(KegclError, match="line has non-finite weights"):
        train(model)


def test_a_broken_part_of_the_loss_or_its_gradient_is_named():
    class Penalised(Regression):
        def forward(self, batch):
            fit, penalty = super().forward(batch)["loss"], self.penalty(0 * self.line.bias.sum())
            return {"loss": fit + penalty, "fit": fit, "penalty": penalty}

    model = Penalised()
    model.penalty = torch.log
    with pytest.raises(KegclError, match=r"step 1 \(penalty is -inf\): every layer's output is"):
        train(model)
    model.penalty = torch.sqrt
    with pytest.raises(KegclError, match="the gradient is not finite at step 1"):
        train(model)


def test_running_out_of_memory_names_the_parameter_to_lower():
    class Hungry(Regression):
        def forward(self, batch):
            return torch.empty(2**60, dtype=torch.uint8, device=batch.device)

    with pytest.raises(KegclError, match=r"out of .*memory; lower train\.batch_size \(4\)"):
        train(Hungry(), batch_size=4)
