"""The training loop."""

import math
import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from kegcl._runtime.hardware import Device
from kegcl._runtime.messages import note, progress
from kegcl.errors import KegclError
from kegcl.params import TrainParams
from kegcl.training._faults import explained_out_of_memory, memory_advice
from kegcl.training._hooks import Hook, TrainingState
from kegcl.training._stepper import Stepper
from kegcl.training.checkpoints import Checkpoint, Checkpoints
from kegcl.training.history import History
from kegcl.training.processes import _tensors_from_first, from_all, from_first, tell, this_process

_CURVE_POINTS_AN_EPOCH = 20
_FEW_WEIGHTS = 2_000_000


class TrainingData(Protocol):
    """Examples by number, and the way to batch them."""

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[Any]:
        """One epoch, as the examples of each batch. Every epoch has as many batches."""

    def batch(self, examples: Any) -> Any:
        """The model's input, which has a `to(device)` method. It draws no random numbers."""


def fit(
    model: nn.Module,
    data: TrainingData,
    *,
    learning_rates: Iterable[tuple[nn.Module, float]],
    validate: Callable[[], Mapping[str, float]],
    monitor: str | None,
    params: TrainParams,
    seed: int,
    checkpoints: Checkpoints | None = None,
    memory_savers: Sequence[str] = (),
    decay_rates: bool = True,
    quiet: bool = False,
    device: Device = None,
    hooks: Sequence[Hook] = (),
    prefetch: bool = False,
) -> History:
    """Train `model`, and leave it with the weights of its best epoch on dev.

    `model(batch)` returns mean losses by name, of which "loss" is minimised. `validate()` returns
    dev results, with "loss" and with `monitor`, where higher is better and the loss breaks ties.
    Without `monitor`, the loss alone decides. `memory_savers` are the task's own advice for when
    memory runs out. `decay_rates` lowers the learning rates linearly to 0 after their warm-up.
    With `prefetch`, a worker process makes the batches, which must then be on the CPU.

    Under torchrun or `processes.launch`, all processes follow one plan and average their gradients.
    `data.batch` gives each its part of a batch, and `validate` gives all the same results.
    """
    with explained_out_of_memory(memory_advice(params, memory_savers)), ExitStack() as stack:
        steps = _Steps(data, params, seed, prefetch)
        stepper = Stepper(
            model,
            learning_rates,
            params,
            step_count=steps.an_epoch * params.epochs,
            decay_rates=decay_rates,
            device=device,
        )
        run = _Run(model, steps, stepper, params, checkpoints, () if this_process().rank else hooks)
        if rank := this_process().rank:  # or all would drop the same units
            torch.manual_seed(int(np.random.default_rng([seed, rank]).integers(2**32)))
        if not quiet:
            tell(f"Training on {stepper.hardware}.")
        run.resume()
        run.start_hooks(stack)
        while not run.is_over():
            model.train()
            timing = run.finish_epoch()
            model.eval()
            run.record_epoch(dev := validate(), monitor)
            if not quiet:
                results = ", ".join(f"{name} {value:.4f}" for name, value in dev.items())
                tell(f"Epoch {len(run.history.epochs)}: dev {results} ({timing})")
            run.call_hooks("on_epoch", dev)
            run.save_after_epoch()
        run.restore_best()
        model.eval()
        run.call_hooks("on_end")
    return run.history


class _Steps:
    """The batches of each optimiser step, with each one's share of the step's examples."""

    def __init__(self, data: TrainingData, params: TrainParams, seed: int, prefetch: bool) -> None:
        if params.batch_size < (total := this_process().total):
            problem = f"train.batch_size ({params.batch_size}) is shared among the processes"
            raise KegclError(f"{problem}, so it must be at least their number ({total})")
        self._data, self._params, self._seed, self._prefetch = data, params, seed, prefetch
        self.an_epoch = len(self._plan(epoch=0))

    def of_epoch(self, epoch: int, first: int) -> Iterator[list[tuple[Any, float]]]:
        plan: Any = self._plan(epoch)[first:]
        if not self._prefetch:
            return map(self._batches, plan)
        loader = DataLoader(
            plan,
            batch_size=None,
            # As bytes, since each shared tensor would hold a file open, and a step may have many.
            collate_fn=lambda step: pickle.dumps(self._batches(step)),
            num_workers=1,
            multiprocessing_context="fork",  # which shares the examples, and copies nothing
            generator=torch.Generator(),  # or starting it would draw from the run's own
        )
        return map(pickle.loads, loader)

    def _plan(self, epoch: int) -> list[list[Any]]:
        batches = self._data.plan(self._params.batch_size, shuffle_seed=[self._seed, epoch])
        size = self._params.accumulation_steps
        return [batches[start : start + size] for start in range(0, len(batches), size)]

    def _batches(self, step: list[Any]) -> list[tuple[Any, float]]:
        # By examples, not by batches, so that a short batch counts for no more than it holds.
        total = sum(map(len, step))
        return [(self._data.batch(examples), len(examples) / total) for examples in step]


class _Run:
    def __init__(
        self,
        model: nn.Module,
        steps: _Steps,
        stepper: Stepper,
        params: TrainParams,
        checkpoints: Checkpoints | None,
        hooks: Sequence[Hook],
    ) -> None:
        self._steps, self._stepper, self._params = steps, stepper, params
        self._checkpoints, self._hooks = checkpoints, hooks
        self._state = TrainingState(model, History(), steps.an_epoch * params.epochs)
        self._best_weights: dict[str, Tensor] = {}

    @property
    def history(self) -> History:
        return self._state.history

    def start_hooks(self, stack: ExitStack) -> None:
        for hook in self._hooks:
            stack.callback(hook.close)
        self.call_hooks("on_start")

    def call_hooks(self, event: str, *values: Mapping[str, float]) -> None:
        device, was_training = self._stepper.device, self._state.model.training
        for hook in self._hooks:
            with torch.random.fork_rng([device] * (device.type == "cuda")):
                getattr(hook, event)(self._state, *map(dict, values))
        if self._state.model.training != was_training:  # as after a hook has scored something
            self._state.model.train(was_training)

    def resume(self) -> None:
        if not (checkpoints := self._checkpoints):
            return
        if len(set(from_all(checkpoints.identity))) > 1:
            raise KegclError("the machines differ in their parameters, data, code or first weights")
        found = checkpoints.load() if this_process().rank == 0 else None
        if history := from_first(found.history if found else None):
            tensors = _tensors_from_first(found.tensors if found else {})
            self._state.history, self._best_weights = history, tensors.get("best", {})
            self._stepper.set_state(tensors)
            note(
                f"Resuming after step {self.history.step_count} of {self._state.total_steps}, from "
                f"{checkpoints.path}"
            )

    def is_over(self) -> bool:
        done, params = len(self.history.epochs), self._params
        is_between_epochs = self.history.step_count == done * self._steps.an_epoch
        if from_first(self._state.stop) and done and is_between_epochs:
            return True
        return done == params.epochs or done - self.history.best_epoch >= params.patience

    def finish_epoch(self) -> str:
        """Take the epoch's remaining steps, and say how long that took."""
        history, count = self.history, self._steps.an_epoch
        epoch, stride = len(history.epochs) + 1, math.ceil(count / _CURVE_POINTS_AN_EPOCH)
        first = history.step_count - (epoch - 1) * count
        inputs = self._steps.of_epoch(epoch, first)
        label = f"Epoch {epoch}/{self._params.epochs}"
        start, waited = time.perf_counter(), 0.0
        with progress(label=label, unit="steps", total=count, initial=first) as bar:
            for done in range(first + 1, count + 1):
                asked = time.perf_counter()
                batches = next(inputs)
                waited += time.perf_counter() - asked
                history.recent.append(
                    losses := self._stepper.step(batches, taken=history.step_count)
                )
                history.step_count += 1
                if len(history.recent) == stride or done == count:
                    bar.set_postfix(loss=f"{self._add_curve_point()['loss']:.3f}", refresh=False)
                bar.update()
                self.call_hooks("on_step", losses)
                if self._checkpoints and from_first(self._checkpoints.is_due()):
                    self._save()
        seconds = time.perf_counter() - start
        return f"{seconds:.0f} s of training, {waited / seconds:.1%} of it waiting for data"

    def record_epoch(self, dev: Mapping[str, float], monitor: str | None) -> None:
        history, epoch = self.history, len(self.history.epochs) + 1
        if not math.isfinite(dev["loss"]):
            raise KegclError(
                f"the dev loss became {dev['loss']} in epoch {epoch}; lower the learning rates"
            )
        history.epochs.append({"epoch": epoch} | {f"dev_{name}": float(dev[name]) for name in dev})
        best = max(
            (history.epochs[history.best_epoch - 1], history.epochs[-1]),
            key=lambda each: (each[f"dev_{monitor}"] if monitor else 0, -each["dev_loss"]),
        )
        if best["epoch"] == epoch:
            history.best_epoch, weights = epoch, self._stepper.weights()
            self._best_weights = {name: each.to("cpu", copy=True) for name, each in weights.items()}

    def restore_best(self) -> None:
        self._stepper.set_weights(self._best_weights)

    def save_after_epoch(self) -> None:
        """A large model keeps to the clock, since short epochs would mostly wait for the disk."""
        size = sum(each.numel() for each in self._stepper.weights().values())
        if self._checkpoints and (size <= _FEW_WEIGHTS or from_first(self._checkpoints.is_due())):
            self._save()

    def _save(self) -> None:
        if self._checkpoints:
            tensors = self._stepper.state() | {"best": self._best_weights}
            if this_process().rank == 0:
                self._checkpoints.save(Checkpoint(self.history, tensors))

    def _add_curve_point(self) -> dict[str, float]:
        history, recent = self.history, self.history.recent
        means = {name: fmean(each[name] for each in recent) for name in recent[0]}
        history.steps.append({"step": history.step_count, **means})
        recent.clear()
        return means
