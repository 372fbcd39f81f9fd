"""Adaptive augmentation: a second view of a graph that has lost its less important parts."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from kegcl.nn._kernels.segments import group_reduce, spread

# Importances lie in [0, 2]. Differences below this are rounding, not signal.
_TIE = 1e-5


@torch.no_grad()
def node_importance(x: Tensor, context: Tensor, pagerank: Tensor, batch: Tensor) -> Tensor:
    """ρ_k = PageRank_k + cos(x_k, x_0), each term scaled to [0, 1] within its graph.

    Shapes: x [nodes, width], context [graphs, width], pagerank and batch [nodes] → [nodes].
    """
    terms = torch.stack([pagerank, cosine_similarity(x, context.index_select(0, batch))])
    low, high = (
        spread(group_reduce(terms, batch, len(context), how), batch) for how in ("amin", "amax")
    )
    return torch.where(high - low > _TIE, (terms - low) / (high - low), 0.0).sum(dim=0)


def drop_probability(
    importance: Tensor, batch: Tensor, graph_count: int, *, rate: float, limit: float
) -> Tensor:
    """min(rate · (ρ_max − ρ) / (ρ_max − ρ_mean), limit) within each graph; `rate` if all tie."""
    shortfall = spread(group_reduce(importance, batch, graph_count, "amax"), batch) - importance
    mean = spread(group_reduce(shortfall, batch, graph_count, "mean"), batch)
    return (rate * torch.where(mean > _TIE, shortfall / mean, 1.0)).clamp(max=limit)


@dataclass(frozen=True, kw_only=True)
class AdaptiveAugmentation:
    """Samples masks, not smaller graphs, so that both views share one sorted adjacency."""

    node_drop: float
    edge_drop: float
    max_drop: float
    #: Without it, importance is ignored.
    adaptive: bool = True

    def sample(
        self,
        importance: Tensor,
        edge_index: Tensor,
        batch: Tensor,
        *,
        graph_count: int,
        protected: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Which nodes [nodes] and edges [edges] stay. A dropped node takes its edges with it.

        An edge's importance is the mean of its ends'. Pass each edge in one direction only, and
        give its inverse the same fate.
        """
        source, target = edge_index
        if not self.adaptive:
            importance = torch.zeros_like(importance)
        nodes = self._keep(importance, batch, graph_count, self.node_drop) | protected
        edge_importance = (spread(importance, source) + spread(importance, target)) / 2
        edges = self._keep(edge_importance, spread(batch, source), graph_count, self.edge_drop)
        return nodes, edges & spread(nodes, source) & spread(nodes, target)

    def _keep(self, importance: Tensor, batch: Tensor, graph_count: int, rate: float) -> Tensor:
        chance = drop_probability(importance, batch, graph_count, rate=rate, limit=self.max_drop)
        return torch.rand_like(chance) >= chance
