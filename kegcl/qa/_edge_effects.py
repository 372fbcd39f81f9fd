"""How one question's scores depend on the edges of its subgraphs."""

from collections.abc import Sequence

import numpy as np
import torch

from kegcl.qa._routes import Route, ranked_routes
from kegcl.qa.examples import Examples, batch_subgraphs
from kegcl.qa.model import KegclModel
from kegcl.ragged import offsets_from_lengths

# The gradient proposes this many routes beyond those wanted, and removing each one decides.
_SPARE_ROUTES = 9
_GRAPHS_A_BATCH = 64


class EdgeEffects:
    """Example `at` of `examples`. The language model runs once, however many edges are tried."""

    @torch.no_grad()
    def __init__(self, model: KegclModel, examples: Examples, at: int) -> None:
        if examples.subgraphs is None:
            raise ValueError("the examples have no subgraphs")
        self._model, self._subgraphs = model, examples.subgraphs
        self.pairs = examples.pairs(np.array([at]))
        batch = examples.batch(np.array([at])).to(next(model.parameters()).device)
        self._z = model.text(batch.input_ids, batch.token_type_ids, batch.attention_mask)
        self._edge_counts = np.array([len(self._subgraphs.head[pair]) for pair in self.pairs])
        assert batch.graphs is not None
        with torch.enable_grad():
            weight = self._z.new_ones(batch.graphs.edge_type.shape, requires_grad=True)
            scores = model.score_encoded(self._z, batch.graphs, weight)
            # The term of zero is for an encoder that reads no edges.
            (gradient,) = torch.autograd.grad(scores.sum() + 0 * weight.sum(), weight)
        #: [choices]
        self.scores: np.ndarray = scores.detach().cpu().numpy()
        #: For each choice, ∂ score / ∂ weight of each edge. The context node's edges come last.
        self.gradients = np.split(gradient.cpu().numpy(), self._edge_counts.cumsum())[:-1]

    @torch.no_grad()
    def drops(self, removals: Sequence[tuple[int, Sequence[int]]]) -> list[float]:
        """For each (choice, edges), how far the choice's score falls without those edges."""
        drops = []
        for start in range(0, len(removals), _GRAPHS_A_BATCH):
            part = removals[start : start + _GRAPHS_A_BATCH]
            choices = [choice for choice, _ in part]
            graphs = batch_subgraphs(self._subgraphs, self.pairs[choices]).to(self._z.device)
            first_edge = offsets_from_lengths(self._edge_counts[choices]).tolist()
            weight = self._z.new_ones(graphs.edge_type.shape)
            weight[[first_edge[at] + edge for at, each in enumerate(part) for edge in each[1]]] = 0
            scores = self._model.score_encoded(self._z[choices], graphs, weight)
            drops += (self.scores[choices] - scores.cpu().numpy()).tolist()
        return drops

    def strongest_routes(self, count: int) -> list[list[tuple[Route, float]]]:
        """For each choice, up to `count` routes whose removal lowers its score, and by how much."""
        # Without a gradient, the edges are not read, and a removal would measure rounding alone.
        if not any(gradient.any() for gradient in self.gradients):
            return [[] for _ in self.pairs]
        proposed = [
            ranked_routes(self._subgraphs, pair, gradient)[: count + _SPARE_ROUTES]
            for pair, gradient in zip(self.pairs, self.gradients, strict=True)
        ]
        removals = [(at, route.edges) for at, routes in enumerate(proposed) for route in routes]
        drops = iter(self.drops(removals))
        measured = [[(route, next(drops)) for route in routes] for routes in proposed]
        return [
            sorted((each for each in routes if each[1] > 0), key=lambda each: -each[1])[:count]
            for routes in measured
        ]
