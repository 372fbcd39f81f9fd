"""Reductions over groups of the last dimension: a graph's nodes, or a node's edges.

`group` [n] holds each element's group, below `count`. An empty group reduces to 0.
"""

from torch import Tensor


def group_sum(values: Tensor, group: Tensor, count: int) -> Tensor:
    """[..., n] → [..., count]."""
    zeros = values.new_zeros(*values.shape[:-1], count)
    return zeros.scatter_add_(-1, group.expand_as(values), values)


def group_reduce(values: Tensor, group: Tensor, count: int, how: str) -> Tensor:
    """[..., n] → [..., count], where `how` is "amax", "amin" or "mean"."""
    zeros = values.new_zeros(*values.shape[:-1], count)
    return zeros.scatter_reduce_(-1, group.expand_as(values), values, how, include_self=False)


def spread(values: Tensor, group: Tensor) -> Tensor:
    """[..., count] → [..., n]: each element gets its group's value."""
    # Unlike indexing, gather has a gradient that is both quick and deterministic on a CPU.
    return values.gather(-1, group.expand(*values.shape[:-1], -1))


def group_exp(logits: Tensor, group: Tensor, count: int) -> Tensor:
    """The numerators of a softmax within each group, the largest being 1."""
    return _below_max(logits, group, count).exp()


def group_softmax(logits: Tensor, group: Tensor, count: int) -> Tensor:
    numerators = group_exp(logits, group, count)
    return numerators / spread(group_sum(numerators, group, count), group)


def group_cross_entropy(logits: Tensor, group: Tensor, correct: Tensor) -> Tensor:
    """[n] → [count]: −log softmax within each group, at the element that `correct` names."""
    shifted = _below_max(logits, group, len(correct))
    return group_sum(shifted.exp(), group, len(correct)).log() - shifted.gather(0, correct)


def _below_max(logits: Tensor, group: Tensor, count: int) -> Tensor:
    return logits - spread(group_reduce(logits.detach(), group, count, "amax"), group)
