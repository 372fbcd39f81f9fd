"""Saying why training cannot go on."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from kegcl.errors import KegclError
from kegcl.params import TrainParams


def memory_advice(params: TrainParams, savers: Sequence[str]) -> str:
    smaller_batches = (
        f"lower train.batch_size ({params.batch_size}) and raise train.accumulation_steps "
        f"({params.accumulation_steps})"
    )
    advice = [smaller_batches] * (params.batch_size > 1) + [*savers]
    return ", or ".join(advice) or "use a smaller model"


@contextmanager
def explained_out_of_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise KegclError(f"out of GPU memory; {advice}") from None
    except (MemoryError, RuntimeError) as error:
        # The CPU's allocator has no error class of its own.
        if isinstance(error, RuntimeError) and "can't allocate memory" not in str(error):
            raise
        raise KegclError(f"out of memory; {advice}") from None


def non_finite_error(
    model: nn.Module, losses: Mapping[str, float], *, step: int, replay: Callable[[], object]
) -> KegclError:
    """For a step whose gradient is not finite. `replay` runs its forward passes again."""
    broken = {name: value for name, value in losses.items() if not math.isfinite(value)}
    if broken:
        parts = ", ".join(f"{name} is {value}" for name, value in broken.items() if name != "loss")
        what = f"the loss became {losses['loss']} at step {step}" + (parts and f" ({parts})")
        cause = _first_non_finite_layer(model, replay) or "every layer's output is finite"
    else:
        what = f"the gradient is not finite at step {step}"
        cause = f"the loss is {losses['loss']:.3g}"
    if step == 1:
        advice = "No weight has changed yet, so check the pretrained weights and the parameters"
    else:
        advice = "Lower the learning rates, or raise train.warmup_share"
    return KegclError(f"{what}: {cause}. {advice}")


@torch.no_grad()
def _first_non_finite_layer(model: nn.Module, replay: Callable[[], object]) -> str | None:
    found = []

    def note(name: str, layer: nn.Module, inputs: Any, output: Any) -> None:
        if not _is_finite(output):
            weights = tuple(layer.parameters(recurse=False))
            cause = "overflows" if _is_finite(inputs) else "gets an input that is not finite"
            found.append(f"{name} {cause if _is_finite(weights) else 'has non-finite weights'}")

    hooks = [
        layer.register_forward_hook(partial(note, name))
        for name, layer in model.named_modules()
        if name
    ]
    replay()
    for hook in hooks:
        hook.remove()
    return found[0] if found else None


def _is_finite(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(_is_finite, value))
    return not isinstance(value, Tensor) or bool(value.isfinite().all())
