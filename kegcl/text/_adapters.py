"""Low-rank adapters (LoRA): y = W x + b + 2 B A x, where only A and B are learnt."""

from functools import partial
from typing import Any

import peft
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from kegcl._runtime.onednn import FixedProduct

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


def halve_frozen_weights(lm: nn.Module, device: torch.device) -> None:
    """Keep them in bfloat16, so that no step converts them, or the states between the layers."""
    for weight in lm.parameters():
        if not weight.requires_grad:
            weight.data = weight.data.bfloat16()
    for layer in lm.modules():
        if isinstance(layer, LoraLayer) and isinstance(base := layer.get_base_layer(), nn.Linear):
            w, products = base.weight.detach(), None
            if w.is_cpu and device.type == "cpu" and FixedProduct.works():
                products = FixedProduct(w), FixedProduct(w.T)
            layer.forward = partial(_adapted, layer, products)


def _adapted(layer: Any, products: tuple[FixedProduct, FixedProduct] | None, x: Tensor) -> Tensor:
    w, bias = layer.base_layer.weight, layer.base_layer.bias
    plain = partial(_product, w), partial(_product, w.T)
    a, b = layer.lora_A["default"].weight, _SCALE * layer.lora_B["default"].weight
    rows = x.reshape(-1, x.shape[-1]).bfloat16()
    fixed = products if products and x.is_cpu else plain
    y = _AdaptedProduct.apply(rows, a.bfloat16(), b.bfloat16(), bias, *fixed)
    return y.view(*x.shape[:-1], -1)


def _product(w: Tensor, x: Tensor, bias: Tensor | None = None) -> Tensor:
    return nn.functional.linear(x, w, bias)


class _AdaptedProduct(torch.autograd.Function):
    """y = x Wᵀ + bias + (x Aᵀ) Bᵀ. Each sum is made by the product itself, not by another pass.

    `there` multiplies by Wᵀ, and `back` by W.
    Shapes: x [rows, in], A [rank, in], B [out, rank] → [rows, out].
    """

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, a: Tensor, b: Tensor, bias: Any, there: Any, back: Any
    ) -> Tensor:
        low, ctx.back = x @ a.T, back
        ctx.save_for_backward(x, a, b, low)
        return there(x, bias).addmm_(low, b.T)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, a, b, low = ctx.saved_tensors
        dlow = dy @ b
        dx = ctx.back(dy).addmm_(dlow, a) if ctx.needs_input_grad[0] else None
        return dx, dlow.T @ x, dy.T @ low, None, None, None
