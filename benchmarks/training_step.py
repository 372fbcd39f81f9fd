"""KE-GCL's forward and backward pass against the bare language model's, on the batches in data/.

With --roberta-large, a model of that shape with random weights stands in, so nothing is downloaded.
"""

from typing import Any

import torch
import transformers
import typer

from benchmarks._timing import median_seconds
from kegcl.hardware import best_device, uses_bfloat16
from kegcl.params import load_params
from kegcl.qa.model import KegclModel
from kegcl.qa.training import new_model
from stages._examples import load_splits


def main(batches: int = 8, roberta_large: bool = False) -> None:
    params, device = load_params(), best_device()
    (train,) = load_splits(params, "train")
    model = new_model(params, train, lm=_roberta_large() if roberta_large else None)
    model.to(device).train()
    plan = train.plan(params.train.batch_size, shuffle_seed=[0])[:batches]
    bfloat16 = uses_bfloat16(params.train.precision, device)

    def milliseconds(loss_of: Any) -> float:
        def run() -> None:
            for examples in plan:
                with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
                    loss = loss_of(model, train.batch(examples).to(device))
                loss.backward()
                model.zero_grad()

        return 1000 * median_seconds(run, repeats=3) / len(plan)

    bare, whole = milliseconds(_bare_loss), milliseconds(_whole_loss)
    where = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    print(
        f"{params.train.batch_size} questions a batch on {where}, "
        f"{'bfloat16' if bfloat16 else 'float32'}\n"
        f"language model {bare:.0f} ms, KE-GCL {whole:.0f} ms: {whole / bare:.2f} times as long"
    )
    if device.type == "cuda":
        peak = torch.cuda.max_memory_allocated() / 1e9
        print(f"peak GPU memory, without the optimiser's state: {peak:.1f} GB")


def _bare_loss(model: KegclModel, batch: Any) -> torch.Tensor:
    return model.text(batch.input_ids, batch.token_type_ids, batch.attention_mask).sum()


def _whole_loss(model: KegclModel, batch: Any) -> torch.Tensor:
    return model(batch)["loss"]


def _roberta_large() -> Any:
    config = transformers.RobertaConfig(
        hidden_size=1024,
        intermediate_size=4096,
        num_hidden_layers=24,
        num_attention_heads=16,
        max_position_embeddings=514,
        type_vocab_size=1,
    )
    return transformers.RobertaModel(config)


if __name__ == "__main__":
    typer.run(main)
