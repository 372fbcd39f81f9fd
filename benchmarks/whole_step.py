"""A whole optimiser step under params.yaml, against finetuning with transformers and no graph.

Both take the same questions in the same batches, at one precision and dropout, with fused AdamW.
transformers reads each question and choice alone, and runs with whichever attention is faster.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import torch
import transformers
import typer
from torch import Tensor

from benchmarks._timing import median_seconds
from kegcl._runtime.hardware import _device_name, best_device, uses_bfloat16
from kegcl.params import load_params
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.scoring import score_batch
from kegcl.qa._modeling.stored_examples import load_splits
from kegcl.qa._modeling.training import arrange, new_model
from kegcl.text._pretrained import load_tokenizer
from kegcl.training._stepper import Stepper

#: The tokens of these questions' pairs, as transformers takes them.
PlainTokens = Callable[[Sequence[int]], Mapping[str, Tensor]]


def main(batches: int = 4, repeats: int = 3) -> None:
    params = load_params()
    (train,) = load_splits(params, "train")
    tokenizer = load_tokenizer(params.lm.name, parameter="lm.name")

    def plain_tokens(members: Sequence[int]) -> Mapping[str, Tensor]:
        questions = [train.questions[at] for at in members]
        pairs = [(each.text, choice) for each in questions for choice in each.choices]
        return tokenizer(pairs, padding=True, return_tensors="pt")

    plan = train.plan(params.train.batch_size, shuffle_seed=[0])[:batches]
    print_whole_step_ratio(new_model(params, train), train, plan, plain_tokens, repeats=repeats)


def print_whole_step_ratio(
    model: KegclModel, train: Examples, plan: list[Any], plain_tokens: PlainTokens, *, repeats: int
) -> None:
    params, device, config = model.params, best_device(), deepcopy(model.text.lm.config)

    def seconds(work: Callable[[Any], object]) -> float:
        return median_seconds(lambda: [work(each) for each in plan], repeats=repeats) / len(plan)

    precision = arrange(model, device)
    model.train()
    bfloat16 = uses_bfloat16(params.train.precision, device)
    stepper = Stepper(model, model.learning_rates(), params.train, step_count=1000)
    ours = seconds(lambda members: stepper.step([(train.batch(members), 1.0)], taken=0))
    with precision(), torch.inference_mode():
        scoring = seconds(partial(score_batch, model, train))
    if device.type == "cuda":
        print(f"kegcl needs {torch.cuda.max_memory_allocated() / 1e9:.1f} GB of the GPU at most")
    theirs = {
        attention: seconds(_plain_step(config, train, plain_tokens, attention, precision))
        for attention in ("eager", "sdpa")
    }
    print(
        f"{params.lm.name}, {params.train.batch_size} questions a step on {_device_name(device)} "
        f"in {'bfloat16' if bfloat16 else 'float32'}\n"
        f"kegcl {1000 * ours:.0f} ms; transformers {1000 * theirs['eager']:.0f} ms with eager "
        f"attention and {1000 * theirs['sdpa']:.0f} ms with sdpa: "
        f"{min(theirs.values()) / ours:.2f} times as fast\n"
        f"scoring between epochs {1000 * scoring:.0f} ms a batch: {scoring / ours:.2f} of a step"
    )


def _plain_step(
    config: Any,
    train: Examples,
    plain_tokens: PlainTokens,
    attention: str,
    precision: Callable[[], Any],
) -> Callable[[Sequence[int]], None]:
    """With random weights, which take as long as any."""
    model = transformers.AutoModelForMultipleChoice.from_config(deepcopy(config))
    if model.config._attn_implementation == "sdpa":  # otherwise it has only the one
        model.set_attn_implementation(attention)
    model.to(device := best_device()).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)

    def step(members: Sequence[int]) -> None:
        tokens = plain_tokens(members).items()
        inputs = {key: at.to(device).view(len(members), -1, at.shape[1]) for key, at in tokens}
        labels = torch.tensor([(train.answers or [])[at] for at in members], device=device)
        with precision():
            loss = model(**inputs, labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()

    return step


if __name__ == "__main__":
    typer.run(main)
