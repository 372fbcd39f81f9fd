"""Faster training of adapters, from knowing that the weights beneath them never change."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from kegcl._runtime.onednn import FixedProduct
from kegcl.text._adapters import SCALE

#: (x, bias, (L, U)) → x Wᵀ + bias + L Uᵀ, for some W.
_Product = Callable[[Tensor, Tensor | None, tuple[Tensor, Tensor] | None], Tensor]


class _Products(NamedTuple):
    there: _Product
    #: By W in place of Wᵀ. Only an adapted layer has it.
    back: Any = None


def halve_frozen_weights(lm: nn.Module) -> None:
    """Keep them in bfloat16, so that no step converts them, or the states between the layers."""
    for weight in lm.parameters():
        if not weight.requires_grad:
            weight.data = weight.data.bfloat16()


def fuse_products(lm: nn.Module, device: torch.device) -> None:
    """For weights in bfloat16 that will be trained on `device`."""
    for layer, weight in _linear_layers(lm).items():
        arranges = weight.is_cpu and device.type == "cpu" and FixedProduct.works()
        ways = [weight, weight.T] if isinstance(layer, LoraLayer) else [weight]
        products = _Products(*map(FixedProduct, ways)) if arranges else None
        layer.forward = partial(_forward, layer, products)


def _linear_layers(lm: nn.Module) -> dict[nn.Module, Tensor]:
    """With their fixed weights. An adapted layer stands for the layers inside it."""
    found = {}
    for layer in lm.children():
        base = layer.get_base_layer() if isinstance(layer, LoraLayer) else layer
        if isinstance(base, nn.Linear):
            found[layer] = base.weight.detach()
        elif base is layer:
            found |= _linear_layers(layer)
    return found


def _forward(layer: Any, products: _Products | None, x: Tensor) -> Tensor:
    base = getattr(layer, "base_layer", layer)
    w, bias = base.weight, base.bias
    rows = x.reshape(-1, x.shape[-1]).to(w.dtype)
    # An arranged product passes no gradient by itself.
    if not (products and x.is_cpu) or (base is layer and x.requires_grad):
        products = _Products(partial(_product, w), partial(_product, w.T))
    if base is layer:
        y = products.there(rows, bias, None)
    else:
        a, b = layer.lora_A["default"].weight, SCALE * layer.lora_B["default"].weight
        y = _AdaptedProduct.apply(rows, a.to(w.dtype), b.to(w.dtype), bias, products)
    return y.view(*x.shape[:-1], -1)


def _product(
    w: Tensor, x: Tensor, bias: Tensor | None, low_rank: tuple[Tensor, Tensor] | None
) -> Tensor:
    out = nn.functional.linear(x, w, bias)
    return out.addmm_(low_rank[0], low_rank[1].T) if low_rank else out


class _AdaptedProduct(torch.autograd.Function):
    """y = x Wᵀ + bias + (x Aᵀ) Bᵀ. Each sum is made by the product itself, not by another pass.

    Shapes: x [rows, in], A [rank, in], B [out, rank] → [rows, out].
    """

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, a: Tensor, b: Tensor, bias: Any, products: _Products
    ) -> Tensor:
        low, ctx.back = x @ a.T, products.back
        ctx.save_for_backward(x, a, b, low)
        return products.there(x, bias, (low, b))

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, a, b, low = ctx.saved_tensors
        dlow = dy @ b
        dx = ctx.back(dy, None, (dlow, a.T)) if ctx.needs_input_grad[0] else None
        return dx, dlow.T @ x, dy.T @ low, None, None
