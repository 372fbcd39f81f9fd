"""KE-GCL's forward and backward pass against the bare language model's, on the batches in data/.

With --profile, it lists the operations that take KE-GCL longest.
"""

from functools import partial
from typing import Any

import torch
import typer

from benchmarks._timing import median_seconds
from kegcl._runtime.hardware import best_device, uses_bfloat16
from kegcl.params import load_params
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.stored_examples import load_splits
from kegcl.qa._modeling.training import new_model


def main(batches: int = 8, profile: bool = False) -> None:
    params = load_params()
    (train,) = load_splits(params, "train")
    plan = train.plan(params.train.batch_size, shuffle_seed=[0])[:batches]
    print_step_ratio(new_model(params, train), train, plan, profile=profile)


def print_step_ratio(
    model: KegclModel, train: Examples, plan: list[Any], *, profile: bool = False
) -> None:
    params, device = model.params, best_device()
    model.to(device).train()
    bfloat16 = uses_bfloat16(params.train.precision, device)

    def run(loss_of: Any) -> None:
        for examples in plan:
            with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
                loss = loss_of(model, train.batch(examples).to(device))
            if loss.requires_grad:  # a frozen language model alone has no backward pass
                loss.backward()
            model.zero_grad()

    bare, whole = (
        1000 * median_seconds(partial(run, loss_of), repeats=3) / len(plan)
        for loss_of in (_bare_loss, _whole_loss)
    )
    where = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    print(
        f"{params.train.batch_size} questions a batch on {where}, "
        f"{'bfloat16' if bfloat16 else 'float32'}\n"
        f"language model {bare:.0f} ms, KE-GCL {whole:.0f} ms: {whole / bare:.2f} times as long"
    )
    if profile:
        with torch.profiler.profile() as profiler:
            run(_whole_loss)
        order = "self_device_time_total" if device.type == "cuda" else "self_cpu_time_total"
        print(profiler.key_averages().table(sort_by=order, row_limit=20))


def _bare_loss(model: KegclModel, batch: Any) -> torch.Tensor:
    return batch.layout.choice_vectors(model.text, batch).sum()


def _whole_loss(model: KegclModel, batch: Any) -> torch.Tensor:
    return model(batch)["loss"]


if __name__ == "__main__":
    typer.run(main)
