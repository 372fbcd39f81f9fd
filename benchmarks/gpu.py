"""`csqa-large` and `csqa` on a GPU: results against the CPU's, step times and memory.

Input and weights are random, so this needs no data and no download.
"""

import gc
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
import typer
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from benchmarks._generated import FACT_TOKENS, generated_examples, roberta_large
from benchmarks._timing import median_seconds
from benchmarks.attention import print_attention_ratio
from benchmarks.training_step import print_step_ratio
from benchmarks.whole_step import print_whole_step_ratio
from kegcl._runtime.hardware import best_device
from kegcl.params import Params
from kegcl.presets import load_preset
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.training import arrange, new_model
from kegcl.training._stepper import Stepper

_TOLERANCE = 1e-3


def main(layers: int = 24, batches: int = 4, allow_cpu: bool = False) -> None:
    """ALLOW_CPU, with few LAYERS, tries the script itself where there is no GPU."""
    if (device := best_device()).type != "cuda" and not allow_cpu:
        raise SystemExit("there is no CUDA device")
    print(f"torch {torch.__version__}, {layers} layers, generated input")
    print("csqa-large")
    params = load_preset("csqa-large", {"lm": {"frozen_layers": layers // 6}})
    _check_against_cpu(params, _input(params, batches)[0], layers, device)
    for size in (16, 64):
        train = params.train.model_copy(update={"batch_size": size})
        _measure_packed(params.model_copy(update={"train": train}), layers, batches, device)
    _measure_pairs(layers, batches, device)


def _measure_packed(params: Params, layers: int, batches: int, device: torch.device) -> None:
    examples, plan = _input(params, batches)

    def plain_tokens(members: Sequence[int]) -> dict[str, Tensor]:
        rows = examples.contexts.input_ids.take(examples.pairs(np.array(members)))
        bare = [torch.tensor(rows[at][:-FACT_TOKENS]) for at in range(len(rows))]
        ids = pad_sequence(bare, batch_first=True, padding_value=examples.contexts.pad_id)
        return {"input_ids": ids, "attention_mask": (ids != examples.contexts.pad_id).long()}

    model = new_model(params, examples, lm=roberta_large(layers, dropout=0.0))
    if device.type == "cuda":
        _reset_peak_memory()
        precision = arrange(model, device)
        # This raises an error if the packed mask would send attention to the unfused kernel.
        with precision(), sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
            model(examples.batch(plan[0]).to(device))["loss"].backward()
        print("attention is fused under the packed mask")
    print_whole_step_ratio(model, examples, plan, plain_tokens, repeats=3)


def _measure_pairs(layers: int, batches: int, device: torch.device) -> None:
    print("csqa")
    examples, plan = _input(params := load_preset("csqa"), batches)
    _check_against_cpu(params, examples, layers, device)
    print_attention_ratio([examples.batch(each).to(device) for each in plan])
    print_step_ratio(new_model(params, examples, lm=roberta_large(layers)), examples, plan)
    for checkpointing in (False, True):
        _print_whole_step(examples, plan, layers, checkpointing)


def _reset_peak_memory() -> None:
    gc.collect()  # earlier models have cycles, which would keep their weights
    torch.cuda.reset_peak_memory_stats()


def _input(params: Params, batches: int) -> tuple[Examples, list[Any]]:
    examples = generated_examples(params, batches * params.train.batch_size)
    return examples, examples.plan(params.train.batch_size, shuffle_seed=[0])


def _check_against_cpu(
    params: Params, examples: Examples, layers: int, device: torch.device
) -> None:
    still = {
        "augment": params.augment.model_copy(update={"node_drop": 0, "edge_drop": 0}),
        "scorer": params.scorer.model_copy(update={"dropout": 0}),
    }
    lm = roberta_large(layers, dropout=0.0)
    first = new_model(params.model_copy(update=still), examples, lm=lm)
    batch, results = examples.batch(np.arange(2)), []
    for where in (torch.device("cpu"), device):
        model = deepcopy(first).to(where).train()  # a forward pass moves the running centre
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
        _reset_peak_memory()
    seconds = median_seconds(lambda: stepper.step(batches, taken=0), repeats=3)
    print(
        f"an optimiser step of {len(batches) * params.train.batch_size} questions"
        f"{', with gradient checkpointing' if checkpointing else ''}: {1000 * seconds:.0f} ms"
        + (f", {torch.cuda.max_memory_allocated() / 1e9:.1f} GB at most" if on_gpu else "")
    )


if __name__ == "__main__":
    typer.run(main)
