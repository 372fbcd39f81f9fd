"""Weighted sums over edges that never build an [edges, width] tensor."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


@dataclass(frozen=True)
class Adjacency:
    """Edges sorted by target, and their order by source, which the backward pass needs.

    Sources and targets may be different sets. Building this costs two sorts, so share it
    between layers.
    """

    source: Tensor
    target: Tensor
    #: Where each target's edges start.
    target_starts: Tensor
    by_source: Tensor
    #: Where each source's edges start within `by_source`.
    source_starts: Tensor

    @classmethod
    def from_sorted(
        cls, source: Tensor, target: Tensor, *, source_count: int, target_count: int
    ) -> "Adjacency":
        """`target` must be ascending."""
        by_source = stable_order(source, source_count)
        source_starts = _starts(source.gather(0, by_source), source_count)
        return cls(source, target, _starts(target, target_count), by_source, source_starts)


def stable_order(index: Tensor, count: int) -> Tensor:
    """A stable argsort of values below `count`."""
    # Radix sort makes a pass for each byte of the key.
    narrow = torch.int16 if count <= torch.iinfo(torch.int16).max else torch.int32
    return index.to(narrow).argsort(stable=True)


def weighted_sum(values: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
    """out[h, t] = Σ over edges e = (s → t) of weight[h, e] · values[h, s].

    Shapes: values [heads, sources, width], weight [heads, edges] → [heads, targets, width].
    """
    return _WeightedSum.apply(values.contiguous(), weight.contiguous(), adjacency)


class _WeightedSum(torch.autograd.Function):
    """`embedding_bag`, but its gradient reuses our order by source instead of sorting again."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
        ctx.adjacency = adjacency
        ctx.save_for_backward(values, weight)
        return _bag(values, weight, adjacency.source, adjacency.target_starts)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        values, weight = ctx.saved_tensors
        adjacency, grad = ctx.adjacency, grad.contiguous()
        values_grad = weight_grad = None
        if ctx.needs_input_grad[0]:
            order = adjacency.by_source
            reordered = weight.gather(1, order.expand_as(weight))
            values_grad = _bag(
                grad, reordered, adjacency.target.gather(0, order), adjacency.source_starts
            )
        if ctx.needs_input_grad[1]:
            weight_grad = _edge_dot(grad, values, adjacency)
        return values_grad, weight_grad, None


def _bag(values: Tensor, weight: Tensor, index: Tensor, starts: Tensor) -> Tensor:
    heads, count, width = values.shape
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
    heads, source_count, width = at_source.shape
    edge_count = len(adjacency.source)
    products = torch.ops.aten._embedding_bag_per_sample_weights_backward(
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
    return (index + stride * torch.arange(heads, device=index.device)[:, None]).view(-1)


def _starts(ascending: Tensor, count: int) -> Tensor:
    return torch.searchsorted(ascending, torch.arange(count, device=ascending.device))
