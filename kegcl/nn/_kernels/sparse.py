"""Weighted sums over edges that never build an [edges, width] tensor."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

_PRIVATE_EDGE_DOT = "_embedding_bag_per_sample_weights_backward"


@dataclass(frozen=True)
class Adjacency:
    """Edges sorted by target, which must be ascending. Sources and targets may be different sets.

    A backward pass sorts them by source too, once, so share this between layers.
    """

    source: Tensor
    target: Tensor
    _: KW_ONLY
    source_count: int
    target_count: int

    @cached_property
    def target_starts(self) -> Tensor:
        """Where each target's edges start."""
        return _starts(self.target, self.target_count)

    @cached_property
    def by_source(self) -> Tensor:
        return stable_order(self.source, self.source_count)

    @cached_property
    def transposed(self) -> "Adjacency":
        """The reversed edges, in the order of `by_source`."""
        return Adjacency(
            self.target.gather(0, self.by_source),
            self.source.gather(0, self.by_source),
            source_count=self.target_count,
            target_count=self.source_count,
        )


def stable_order(index: Tensor, count: int) -> Tensor:
    """A stable argsort of values below `count`."""
    # Radix sort makes a pass for each byte of the key.
    kinds = torch.int16, torch.int32, torch.int64
    narrow = next(kind for kind in kinds if count <= torch.iinfo(kind).max)
    return index.to(narrow).argsort(stable=True)


def weighted_sum(values: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
    """out[h, t] = Σ over edges e = (s → t) of weight[h, e] · values[h, s].

    Shapes: values [heads, sources, width], weight [heads, edges] → [heads, targets, width].
    """
    return _WeightedSum.apply(values.contiguous(), weight.contiguous(), adjacency)


def edge_dot(at_target: Tensor, at_source: Tensor, adjacency: Adjacency) -> Tensor:
    """out[h, e] = ⟨at_target[h, t], at_source[h, s]⟩ for each edge e = (s → t).

    Shapes: at_target [heads, targets, width], at_source [heads, sources, width] → [heads, edges].
    """
    return _EdgeDot.apply(at_target.contiguous(), at_source.contiguous(), adjacency)


class _WeightedSum(torch.autograd.Function):
    """`embedding_bag`, but its gradient reuses our order by source instead of sorting again."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
        ctx.adjacency = adjacency
        ctx.save_for_backward(values, weight)
        return _bag(values, weight, adjacency)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        values, weight = ctx.saved_tensors
        adjacency, grad = ctx.adjacency, grad.contiguous()
        values_grad = weight_grad = None
        if ctx.needs_input_grad[0]:
            values_grad = _bag_back(grad, weight, adjacency)
        if ctx.needs_input_grad[1]:
            weight_grad = _edge_dot(grad, values, adjacency)
        return values_grad, weight_grad, None


class _EdgeDot(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, at_target: Tensor, at_source: Tensor, adjacency: Adjacency) -> Tensor:
        ctx.adjacency = adjacency
        ctx.save_for_backward(at_target, at_source)
        return _edge_dot(at_target.detach(), at_source.detach(), adjacency)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        (at_target, at_source), edges, grad = ctx.saved_tensors, ctx.adjacency, grad.contiguous()
        return _bag(at_source, grad, edges), _bag_back(at_target, grad, edges), None


def _bag_back(at_target: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
    """`_bag` against the edges' direction."""
    reordered = weight.gather(1, adjacency.by_source.expand_as(weight))
    return _bag(at_target, reordered, adjacency.transposed)


def _bag(values: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
    heads, count, width = values.shape
    index, starts = adjacency.source, adjacency.target_starts
    summed = embedding_bag(
        _for_each_head(index, heads, count),
        values.detach().view(-1, width),
        _for_each_head(starts, heads, len(index)),
        mode="sum",
        per_sample_weights=weight.detach().view(-1),
    )
    return summed.view(heads, len(starts), width)


def _edge_dot(at_target: Tensor, at_source: Tensor, adjacency: Adjacency) -> Tensor:
    """⟨at_target[h, t], at_source[h, s]⟩ for each head and edge."""
    fused = getattr(torch.ops.aten, _PRIVATE_EDGE_DOT, None)
    if fused is None:  # the plain way needs [heads, edges, width] of memory
        ends = (
            at_target.index_select(1, adjacency.target),
            at_source.index_select(1, adjacency.source),
        )
        return torch.linalg.vecdot(*ends)
    heads, source_count, width = at_source.shape
    edge_count = len(adjacency.source)
    products = fused(
        at_target.view(-1, width),
        at_source.view(-1, width),
        _for_each_head(adjacency.source, heads, source_count),
        _for_each_head(adjacency.target_starts, heads, edge_count),
        _for_each_head(adjacency.target, heads, at_target.size(1)),
        0,  # mode="sum"
    )
    return products.view(heads, edge_count)


def _for_each_head(index: Tensor, heads: int, stride: int) -> Tensor:
    """Index every head's copy at once, as if they were parts of one graph."""
    if heads == 1:
        return index
    return (index + stride * torch.arange(heads, device=index.device)[:, None]).view(-1)


def _starts(ascending: Tensor, count: int) -> Tensor:
    return torch.searchsorted(ascending, torch.arange(count, device=ascending.device))
