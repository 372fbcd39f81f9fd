"""The training loop."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from kegcl._progress import progress
from kegcl.errors import KegclError
from kegcl.hardware import best_device, uses_bfloat16
from kegcl.params import TrainParams

_CURVE_POINTS_AN_EPOCH = 20


class TrainingData(Protocol):
    """Examples by number, and the way to batch them."""

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[Any]:
        """One epoch, as the examples of each batch. Every epoch has as many batches."""

    def batch(self, examples: Any) -> Any:
        """The model's input, which has a `to(device)` method."""


@dataclass
class History:
    """Mean training losses along the way, and dev results after each epoch."""

    steps: list[dict[str, float]] = field(default_factory=list)
    epochs: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0


def fit(
    model: nn.Module,
    data: TrainingData,
    *,
    learning_rates: Iterable[tuple[nn.Module, float]],
    validate: Callable[[], Mapping[str, float]],
    monitor: str,
    params: TrainParams,
    seed: int,
) -> History:
    """Train `model`, and leave it with the weights of its best epoch on dev.

    `model(batch)` returns mean losses by name, of which "loss" is minimised. `validate()` returns
    dev results, with "loss" and with `monitor`, where higher is better and the loss breaks ties.
    """
    accelerator = Accelerator(cpu=best_device().type == "cpu")
    model.to(accelerator.device)
    steps_an_epoch = len(_steps(data, params, [seed, 0]))
    trainer = _Trainer(model, learning_rates, accelerator, params, steps_an_epoch * params.epochs)
    history = History()
    best, best_weights = (-math.inf, -math.inf), {}
    for epoch in range(1, params.epochs + 1):
        model.train()
        steps = _steps(data, params, [seed, epoch])
        try:
            history.steps += trainer.train_epoch(data, steps, f"Epoch {epoch}/{params.epochs}")
        except torch.OutOfMemoryError:
            raise KegclError(
                f"out of GPU memory; lower train.batch_size ({params.batch_size}), and raise "
                "train.accumulation_steps to keep the questions in a step"
            ) from None
        model.eval()
        dev = validate()
        history.epochs.append({"epoch": epoch} | {f"dev_{name}": dev[name] for name in dev})
        results = ", ".join(f"{name} {value:.4f}" for name, value in dev.items())
        print(f"Epoch {epoch}: dev {results}", file=sys.stderr)
        if (dev[monitor], -dev["loss"]) > best:
            best, history.best_epoch = (dev[monitor], -dev["loss"]), epoch
            best_weights = {name: t.to("cpu", copy=True) for name, t in model.state_dict().items()}
        elif epoch - history.best_epoch >= params.patience:
            break
    model.load_state_dict(best_weights)
    return history


def _steps(data: TrainingData, params: TrainParams, seed: Sequence[int]) -> list[list[Any]]:
    """An epoch's batches, grouped by the optimiser step that they share."""
    batches, size = data.plan(params.batch_size, shuffle_seed=seed), params.accumulation_steps
    return [batches[start : start + size] for start in range(0, len(batches), size)]


class _Trainer:
    """AdamW with linear warm-up and decay, gradient accumulation and clipping."""

    def __init__(
        self,
        model: nn.Module,
        learning_rates: Iterable[tuple[nn.Module, float]],
        accelerator: Accelerator,
        params: TrainParams,
        step_count: int,
    ) -> None:
        groups = [
            {"params": weights, "lr": rate, "weight_decay": params.weight_decay * decays}
            for module, rate in learning_rates
            for decays in (True, False)  # biases and norms do not decay
            if (weights := [p for p in _trainable(module) if (p.ndim > 1) == decays])
        ]
        optimizer = torch.optim.AdamW(groups, fused=True)
        warmup = math.ceil(params.warmup_share * step_count)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: (
                (step + 1) / warmup
                if step < warmup
                else (step_count - step) / max(1, step_count - warmup)
            ),
        )
        self._model, self._optimizer = accelerator.prepare(model, optimizer)
        self._accelerator = accelerator
        self._bfloat16 = uses_bfloat16(params.precision, accelerator.device)
        self._max_norm = params.max_gradient_norm

    def train_epoch(
        self, data: TrainingData, steps: list[list[Any]], label: str
    ) -> list[dict[str, float]]:
        """Take the steps, and return points of the loss curve."""
        stride = math.ceil(len(steps) / _CURVE_POINTS_AN_EPOCH)
        curve, recent = [], []
        bar = progress(steps, label=label, unit="steps")
        for done, batches in enumerate(bar, start=1):
            recent.append(self._step(data, batches))
            # Reading a loss waits for the GPU, so it is not done at every step.
            if len(recent) == stride or done == len(steps):
                means = {
                    name: float(sum(r[name] for r in recent)) / len(recent) for name in recent[0]
                }
                step, recent = self._schedule.last_epoch, []
                if not math.isfinite(means["loss"]):
                    raise KegclError(
                        f"the loss became {means['loss']} by step {step}; lower the learning rates"
                    )
                curve.append({"step": step, **means})
                bar.set_postfix(loss=f"{means['loss']:.3f}", refresh=False)
        return curve

    def _step(self, data: TrainingData, batches: list[Any]) -> dict[str, Tensor]:
        accelerator, device = self._accelerator, self._accelerator.device
        totals: dict[str, Tensor] = {}
        for examples in batches:
            # By examples, not by batches, so that a short batch counts for no more than it holds.
            share = len(examples) / sum(map(len, batches))
            with nullcontext() if examples is batches[-1] else accelerator.no_sync(self._model):
                # Our own autocast, because accelerate's would stay on for float32 evaluation.
                with torch.autocast(device.type, torch.bfloat16, enabled=self._bfloat16):
                    losses = self._model(data.batch(examples).to(device))
                accelerator.backward(losses["loss"] * share)
            totals = {name: totals.get(name, 0) + share * losses[name].detach() for name in losses}
        accelerator.clip_grad_norm_(_trainable(self._model), self._max_norm)
        self._optimizer.step()
        self._schedule.step()
        self._optimizer.zero_grad()
        return totals


def _trainable(module: nn.Module) -> list[nn.Parameter]:
    return [weight for weight in module.parameters() if weight.requires_grad]
