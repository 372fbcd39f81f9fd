"""The `csqa` preset on a GPU: its results against the CPU's, its step time and its memory.

Input and weights are random, so this needs no data and no download.
"""

from typing import Any

import numpy as np
import torch
import typer

from benchmarks._generated import generated_examples, roberta_large
from benchmarks._timing import median_seconds
from benchmarks.attention import print_attention_ratio
from benchmarks.training_step import print_step_ratio
from kegcl._runtime.hardware import best_device
from kegcl.presets import load_preset
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.training import new_model
from kegcl.training._stepper import Stepper

_TOLERANCE = 1e-3


def main(layers: int = 24, batches: int = 4, allow_cpu: bool = False) -> None:
    """ALLOW_CPU, with few LAYERS, tries the script itself where there is no GPU."""
    device, params = best_device(), load_preset("csqa")
    if device.type != "cuda" and not allow_cpu:
        raise SystemExit("there is no CUDA device")
    examples = generated_examples(params.lm.name, batches * params.train.batch_size)
    plan = examples.plan(params.train.batch_size, shuffle_seed=[0])
    print(f"torch {torch.__version__}, {layers} layers, generated input")
    _check_against_cpu(examples, layers, device)
    print_attention_ratio([examples.batch(each).to(device) for each in plan])
    print_step_ratio(new_model(params, examples, lm=roberta_large(layers)), examples, plan)
    for checkpointing in (False, True):
        _print_whole_step(examples, plan, layers, checkpointing)


def _check_against_cpu(examples: Examples, layers: int, device: torch.device) -> None:
    still = {"augment": {"node_drop": 0, "edge_drop": 0}, "scorer": {"dropout": 0}}
    model = new_model(load_preset("csqa", still), examples, lm=roberta_large(layers, dropout=0.0))
    batch, results = examples.batch(np.arange(2)), []
    for where in (torch.device("cpu"), device):
        model.zero_grad()
        model.to(where).train()
        if model.reasoner:
            model.reasoner.eval()  # which keeps to torch's kernels, as a GPU node may lack numba
        model(batch.to(where))["loss"].backward()
        gradient = torch.cat(
            [p.grad.flatten().cpu() for p in model.parameters() if p.grad is not None]
        )
        results.append([model.score(batch.to(where)).detach().cpu(), gradient])
    scores, gradients = (
        (one - other).norm() / one.norm() for one, other in zip(*results, strict=True)
    )
    print(
        f"{device} against cpu in float32: scores differ by {scores:.1e} of their size, "
        f"gradients by {gradients:.1e}"
    )
    if not (scores < _TOLERANCE and gradients < _TOLERANCE):
        raise SystemExit(f"that is more than {_TOLERANCE}")


def _print_whole_step(
    examples: Examples, plan: list[Any], layers: int, checkpointing: bool
) -> None:
    params = load_preset("csqa", {"lm": {"gradient_checkpointing": checkpointing}})
    model = new_model(params, examples, lm=roberta_large(layers)).train()
    stepper = Stepper(model, model.learning_rates(), params.train, step_count=1000)
    size = params.train.accumulation_steps
    batches = [(examples.batch(each), 1 / size) for each in plan[:size]]
    if on_gpu := stepper.device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
    seconds = median_seconds(lambda: stepper.step(batches, taken=0), repeats=3)
    print(
        f"an optimiser step of {len(batches) * params.train.batch_size} questions"
        f"{', with gradient checkpointing' if checkpointing else ''}: {1000 * seconds:.0f} ms"
        + (f", {torch.cuda.max_memory_allocated() / 1e9:.1f} GB at most" if on_gpu else "")
    )


if __name__ == "__main__":
    typer.run(main)
