"""One optimiser step, and the state that the next one depends on."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from kegcl._runtime.hardware import Device, _device_name, _usable_device, _with_tf32, uses_bfloat16
from kegcl.params import TrainParams
from kegcl.training._faults import non_finite_error
from kegcl.training.processes import from_all, this_process


class Stepper:
    """AdamW with linear warm-up and decay, gradient accumulation and clipping."""

    def __init__(
        self,
        model: nn.Module,
        learning_rates: Iterable[tuple[nn.Module, float]],
        params: TrainParams,
        *,
        step_count: int,
        decay_rates: bool = True,
        device: Device = None,
    ) -> None:
        processes = this_process().total
        self.device = _usable_device(device)
        self._model = model.to(self.device)
        groups = [
            {"params": weights, "peak": rate, "weight_decay": params.weight_decay * decays}
            for module, rate in learning_rates
            for decays in (True, False)  # biases and norms do not decay
            if (weights := [p for p in _trainable(module) if (p.ndim > 1) == decays])
        ]
        self._optimizer = torch.optim.AdamW(groups, fused=True)
        self._shared_model: Any = model
        self._unsynced: Callable[[], Any] = nullcontext
        if processes > 1:
            # Otherwise the processes would wait for the gradient of a weight that no batch uses.
            self._shared_model = DistributedDataParallel(
                _WithIdleWeight(model).to(self.device), find_unused_parameters=True
            )
            self._unsynced = self._shared_model.no_sync
        self._step_count, self._warmup = step_count, math.ceil(params.warmup_share * step_count)
        self._bfloat16 = uses_bfloat16(params.precision, self.device)
        precision = "bfloat16" if self._bfloat16 else "float32"
        several = f", in {processes} processes" * (processes > 1)
        self.hardware = f"{_device_name(self.device)} in {precision}{several}"
        self._decays = decay_rates
        self._max_norm, self._learnt = params.max_gradient_norm, _trainable(model)

    def step(self, batches: Sequence[tuple[Any, float]], *, taken: int) -> dict[str, float]:
        """Learn from (batch, share of the step's examples), after `taken` earlier steps."""
        totals: dict[str, Any] = {}
        for at, (batch, share) in enumerate(batches, start=1):
            with (
                nullcontext() if at == len(batches) else self._unsynced(),
                _with_tf32(self._bfloat16 and self.device.type == "cuda"),
            ):
                losses = self._losses(self._shared_model, batch)
                (losses["loss"] * share).backward()
            totals = {name: totals.get(name, 0) + share * losses[name].detach() for name in losses}
        norm = nn.utils.clip_grad_norm_(self._learnt, self._max_norm, foreach=True)
        # The step's one wait for the GPU. It comes before the update, so no weight is ever spoilt.
        norm, *values = torch.stack([norm, *totals.values()]).tolist()
        means = dict(zip(totals, values, strict=True))
        if not math.isfinite(norm + means["loss"]):
            raise non_finite_error(
                self._model,
                means,
                step=taken + 1,
                replay=lambda: [self._losses(self._model, batch) for batch, _ in batches],
            )
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * self._rate_factor(taken)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return means

    def weights(self) -> dict[str, Tensor]:
        """Those that training can change, not copied."""
        learnt = {name: p.detach() for name, p in self._model.named_parameters() if p.requires_grad}
        stored = self._model.state_dict()
        return learnt | {name: each for name, each in self._model.named_buffers() if name in stored}

    def set_weights(self, weights: Mapping[str, Tensor]) -> None:
        for name, weight in self.weights().items():
            weight.copy_(weights[name])

    def state(self) -> dict[str, dict[str, Tensor]]:
        """All processes must call this together."""
        moments = self._optimizer.state_dict()["state"]
        generators = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            generators["cuda"] = torch.cuda.get_rng_state(self.device)
        return {
            "weights": self.weights(),
            "optimizer": {f"{at}/{key}": moments[at][key] for at in moments for key in moments[at]},
            "random": {
                f"{rank}/{device}": state
                for rank, states in enumerate(from_all(generators))
                for device, state in states.items()
            },
        }

    def set_state(self, state: Mapping[str, Mapping[str, Tensor]]) -> None:
        self.set_weights(state["weights"])
        moments: dict[int, dict[str, Tensor]] = {}
        for name, value in state["optimizer"].items():
            at, key = name.split("/")
            moments.setdefault(int(at), {})[key] = value
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        rank = this_process().rank
        # The run may have begun with fewer processes, or without a GPU.
        if f"{rank}/cpu" in state["random"]:
            torch.set_rng_state(state["random"][f"{rank}/cpu"])
        if self.device.type == "cuda" and f"{rank}/cuda" in state["random"]:
            torch.cuda.set_rng_state(state["random"][f"{rank}/cuda"], self.device)

    def _losses(self, model: nn.Module, batch: Any) -> dict[str, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            return model(batch.to(self.device))

    def _rate_factor(self, taken: int) -> float:
        if taken < self._warmup:
            return (taken + 1) / self._warmup
        if not self._decays:
            return 1.0
        return (self._step_count - taken) / (self._step_count - self._warmup)


class _WithIdleWeight(nn.Module):
    """Where torch looks for idle weights and finds none, each process advises against looking."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model, self.idle = model, nn.Parameter(torch.zeros(1))

    def forward(self, batch: Any) -> dict[str, Tensor]:
        return self.model(batch)


def _trainable(module: nn.Module) -> list[nn.Parameter]:
    return [weight for weight in module.parameters() if weight.requires_grad]
