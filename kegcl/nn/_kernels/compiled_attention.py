"""Graph attention on a CPU, as one loop over the edges each way.

torch makes some twenty passes over the edges for the same result.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kegcl._runtime.compiling import compiled_for_floats
from kegcl.nn._kernels.vector_rows import add_scaled, dot
from kegcl.nn.graph import GraphBatch


def attend_in_loops(
    values: Tensor,
    ends: Tensor,
    kind_bias: Tensor | None,
    graph: GraphBatch,
    edge_mask: Tensor | None,
    keep: Tensor | None,
    *,
    slope: float,
) -> Tensor:
    """As `_additive_attention.attend`. `keep` [heads, edges + nodes] scales α after the softmax."""
    bounds, source, kind = graph.kept("unsigned", lambda: _unsigned_indices(graph))
    if kind_bias is None:
        kind, kind_bias = np.zeros_like(kind), values.new_zeros(values.size(1), 1)
    weight = graph.adjacency_weights(edge_mask, self_loops=1, dtype=values.dtype)
    scales = _arrays(weight, values.new_empty(0, 0) if keep is None else keep)
    edges = bounds, source, kind, *scales, scales[0].dtype.type(slope)
    return _Attend.apply(values.contiguous(), ends.contiguous(), kind_bias.T.contiguous(), edges)


def _unsigned_indices(graph: GraphBatch) -> list[np.ndarray]:
    """An unsigned index needs no test for counting from the end."""
    adjacency = graph.adjacency
    bounds = np.append(adjacency.target_starts.numpy(), len(adjacency.source))
    indices = bounds, adjacency.source.numpy(), graph.edge_kind.numpy()
    return [each.astype(np.uint32) for each in indices]


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, ends: Tensor, kind_bias: Tensor, edges: Any) -> Tensor:
        out, alpha = torch.zeros_like(values), values.new_empty(values.size(1), len(edges[1]))
        forward, ctx.loop = _loops(*values.shape[1:])
        forward(edges, *_arrays(values, ends, kind_bias, alpha, out))
        ctx.edges = edges
        ctx.save_for_backward(values, ends, kind_bias, alpha, out)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        grads = [torch.zeros_like(each) for each in saved[:3]]
        ctx.loop(ctx.edges, _arrays(*saved), *_arrays(grad.contiguous()), _arrays(*grads))
        return *grads, None


def _arrays(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    return tuple(each.detach().numpy() for each in tensors)


@cache
def _loops(heads: int, width: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """Compiled for each shape, so that a head's values are one vector."""

    @compiled_for_floats
    def forward(edges: Any, values: Any, ends: Any, bias: Any, alpha: Any, out: Any) -> None:
        bounds, source, kind, weight, keep, slope = edges
        for t in range(len(out)):
            for h in range(heads):
                highest, total = values.dtype.type(-np.inf), values.dtype.type(0)
                for e in range(bounds[t], bounds[t + 1]):
                    logit = ends[source[e], h, 0] + ends[t, h, 1] + bias[kind[e], h]
                    alpha[h, e] = max(logit, slope * logit) if weight[e] else -np.inf
                    highest = max(highest, alpha[h, e])
                for e in range(bounds[t], bounds[t + 1]):
                    alpha[h, e] = weight[e] * np.exp(alpha[h, e] - highest) if weight[e] else 0
                    total += alpha[h, e]
                for e in range(bounds[t], bounds[t + 1]):
                    alpha[h, e] /= total
                    share = alpha[h, e] * keep[h, e] if len(keep) else alpha[h, e]
                    add_scaled(width, out, t * heads + h, share, values, source[e] * heads + h)

    @compiled_for_floats
    def backward(edges: Any, saved: Any, grad: Any, grads: Any) -> None:
        bounds, source, kind, _, keep, slope = edges
        values, ends, bias, alpha, out = saved
        d_values, d_ends, d_bias = grads
        one = values.dtype.type(1)
        for t in range(len(out)):
            for h in range(heads):
                row, at_target = t * heads + h, values.dtype.type(0)
                # A softmax's gradient needs Σ_s α ⟨grad_t, values_s⟩, which is ⟨grad_t, out_t⟩.
                mean = dot(width, grad, row, out, row)
                for e in range(bounds[t], bounds[t + 1]):
                    s = source[e]
                    share = alpha[h, e] * keep[h, e] if len(keep) else alpha[h, e]
                    add_scaled(width, d_values, s * heads + h, share, grad, row)
                    logit = ends[s, h, 0] + ends[t, h, 1] + bias[kind[e], h]
                    product = dot(width, grad, row, values, s * heads + h)
                    d_logit = share * product - alpha[h, e] * mean
                    d_logit *= one if logit > 0 else slope
                    d_ends[s, h, 0] += d_logit
                    d_bias[kind[e], h] += d_logit
                    at_target += d_logit
                d_ends[t, h, 1] = at_target

    return forward, backward
