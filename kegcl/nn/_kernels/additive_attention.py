"""GAT's attention over a node's incoming edges and itself, with only scalars for each edge.

    α[s→t, h] ∝ edge_mask[s→t] · exp(LeakyReLU(ends[s, h, 0] + ends[t, h, 1] + kind_bias[h, kind]))

Shapes: values [nodes, heads, width], ends [nodes, heads, 2], kind_bias [heads, kinds].
"""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from kegcl.nn._kernels.features import dropped
from kegcl.nn._kernels.segments import group_exp, group_sum, spread
from kegcl.nn._kernels.sparse import weighted_sum
from kegcl.nn.graph import GraphBatch

_SLOPE = 0.2
# On fewer edges, the compiled loops would not repay the seconds that they take to compile.
_EDGES_WORTH_COMPILING = 5_000


def attend(
    values: Tensor,
    ends: Tensor,
    kind_bias: Tensor | None,
    graph: GraphBatch,
    edge_mask: Tensor | None,
    *,
    dropout: float = 0.0,
    may_compile: bool,
) -> Tensor:
    """out[t, h] = Σ_s α[s→t, h] · values[s, h], with `dropout` on α."""
    heads, edges = values.size(1), len(graph.adjacency.source)
    keep = dropped(values.new_ones(heads, edges), dropout) if dropout else None
    if (
        may_compile
        and values.is_cpu
        and values.dtype in (torch.float32, torch.float64)
        and edges >= _EDGES_WORTH_COMPILING
        and not (edge_mask is not None and edge_mask.requires_grad)
    ):
        from kegcl.nn._kernels.compiled_attention import attend_in_loops

        return attend_in_loops(values, ends, kind_bias, graph, edge_mask, keep, slope=_SLOPE)
    numerators, totals = _softmax_parts(ends, kind_bias, graph, edge_mask)
    weight = numerators if keep is None else numerators * keep
    # Dividing the sums touches fewer numbers than dividing the weights.
    out = weighted_sum(values.transpose(0, 1), weight, graph.adjacency) / totals.unsqueeze(-1)
    return out.transpose(0, 1)


def attention_weights(
    ends: Tensor, kind_bias: Tensor | None, graph: GraphBatch, edge_mask: Tensor | None
) -> Tensor:
    """α as [heads, edges + nodes], in the order of `graph.adjacency`."""
    numerators, totals = _softmax_parts(ends, kind_bias, graph, edge_mask)
    return numerators / spread(totals, graph.adjacency.target)


def _softmax_parts(
    ends: Tensor, kind_bias: Tensor | None, graph: GraphBatch, edge_mask: Tensor | None
) -> tuple[Tensor, Tensor]:
    source, target = graph.adjacency.source, graph.adjacency.target
    as_source, as_target = ends.permute(2, 1, 0).contiguous()
    logits = spread(as_source, source) + spread(as_target, target)
    if kind_bias is not None:
        logits = logits + spread(kind_bias, graph.edge_kind)
    logits = leaky_relu(logits, _SLOPE)
    if edge_mask is not None:
        logits = logits + graph.adjacency_weights(edge_mask, self_loops=1, dtype=ends.dtype).log()
    numerators = group_exp(logits, target, len(ends))
    return numerators, group_sum(numerators, target, len(ends))
