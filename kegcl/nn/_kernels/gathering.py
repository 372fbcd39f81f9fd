"""Joining the rows that several processes computed, so that each can take the whole loss."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor


def gather_rows(x: Tensor, counts: Sequence[int]) -> Tensor:
    """The first counts[p] rows of each process p's x, in order of rank.

    Every process must go on to compute the same loss from the result, with no more weights.
    Averaging the weights' gradients over the processes then gives that loss's gradient.

    Shapes: x [counts[rank] or more, ...] → [Σ counts, ...].
    """
    return _GatherRows.apply(x, counts)


class _GatherRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, counts: Sequence[int]) -> Tensor:
        rank = dist.get_rank()
        ctx.shape, ctx.first, ctx.count = x.shape, sum(counts[:rank]), counts[rank]
        # A sum of zero-filled copies, since gloo cannot gather parts of unequal size.
        whole = x.new_zeros(sum(counts), *x.shape[1:])
        whole[ctx.first : ctx.first + ctx.count] = x[: ctx.count]
        dist.all_reduce(whole)
        return whole

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        own = grad.new_zeros(ctx.shape)
        own[: ctx.count] = grad[ctx.first : ctx.first + ctx.count] * dist.get_world_size()
        return own, None
