"""Low-rank adapters (LoRA): y = W x + b + 2 B A x, where only A and B are learnt."""

from functools import partial
from typing import Any

import peft
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_SCALE = 2


def add_adapters(lm: Any, part: nn.Module, rank: int) -> None:
    """To every linear layer of `lm` that is within `part`. All other weights are fixed."""
    within = set(part.modules())
    targets = {
        name: layer
        for name, layer in lm.named_modules()
        if isinstance(layer, nn.Linear | Conv1D) and layer in within and "pooler" not in name
    }
    config = peft.LoraConfig(
        r=rank,
        lora_alpha=_SCALE * rank,
        target_modules=list(targets),
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in targets.values()),
    )
    peft.inject_adapter_in_model(config, lm)


def merge_adapters(lm: nn.Module) -> None:
    """W ← W + 2 B A, after which scoring costs what it does without adapters."""
    for parent in list(lm.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, LoraLayer):
                layer.merge()
                setattr(parent, name, layer.get_base_layer())


def halve_frozen_weights(lm: nn.Module) -> None:
    """Keep them in bfloat16, so that no step converts them, or the states between the layers."""
    for weight in lm.parameters():
        if not weight.requires_grad:
            weight.data = weight.data.bfloat16()
    for layer in lm.modules():
        if isinstance(layer, LoraLayer) and isinstance(layer.get_base_layer(), nn.Linear):
            layer.forward = partial(_adapted, layer)


def _adapted(layer: Any, x: Tensor) -> Tensor:
    down, up = layer.lora_A["default"].weight, layer.lora_B["default"].weight
    rows = x.reshape(-1, x.shape[-1]).bfloat16()
    base = layer.base_layer
    y = _AdaptedProduct.apply(
        rows, base.weight, base.bias, down.bfloat16(), (_SCALE * up).bfloat16()
    )
    return y.view(*x.shape[:-1], -1)


class _AdaptedProduct(torch.autograd.Function):
    """y = x Wᵀ + b + (x Aᵀ) Bᵀ. Each sum is made by the product itself, not by another pass.

    Shapes: x [rows, in], W [out, in], A [rank, in], B [out, rank] → [rows, out].
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, w: Tensor, b: Tensor | None, a: Tensor, up: Tensor) -> Tensor:
        low = x @ a.T
        ctx.save_for_backward(x, w, a, up, low)
        return nn.functional.linear(x, w, b).addmm_(low, up.T)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, w, a, up, low = ctx.saved_tensors
        dlow = dy @ up
        dx = (dy @ w).addmm_(dlow, a) if ctx.needs_input_grad[0] else None
        return dx, None, None, dlow.T @ x, dy.T @ low
