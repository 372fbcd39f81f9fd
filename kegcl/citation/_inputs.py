"""A network as tensors, and training on all of it at once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from kegcl._runtime.hardware import best_device
from kegcl.citation.params import Training
from kegcl.nn._kernels.features import Features, SparseFeatures
from kegcl.nn.graph import GraphBatch
from kegcl.params import TrainParams
from kegcl.training.history import History
from kegcl.training.loop import fit

# With more of its values filled, a matrix is multiplied sooner as a dense one.
_SPARSE_BELOW = 0.2


class Inputs(NamedTuple):
    """On the best device already."""

    x: Features
    graph: GraphBatch

    @classmethod
    def of(cls, features: sparse.csr_array, edges: np.ndarray) -> "Inputs":
        """`edges` are directed."""
        graph = GraphBatch.untyped(indices(edges), features.shape[0])
        if features.nnz < _SPARSE_BELOW * np.prod(features.shape):
            return cls(SparseFeatures.from_scipy(features, best_device()), graph)
        return cls(torch.tensor(features.toarray(), device=best_device()), graph)

    def to(self, device: torch.device) -> "Inputs":
        return self


def indices(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.long, device=best_device())


def both_ways(edges: np.ndarray) -> np.ndarray:
    return np.concatenate([edges, edges[::-1]], axis=1)


def around(
    features: sparse.csr_array, edges: np.ndarray, nodes: np.ndarray, *, hops: int, degrees: bool
) -> tuple[Inputs, Tensor]:
    """The part of a graph that decides `nodes`' outputs after `hops`, and their numbers in it.

    With `degrees`, the furthest nodes keep their incoming edges too, from featureless nodes.
    """
    reached, (source, target) = np.zeros(features.shape[0], bool), edges
    reached[nodes], needed = True, np.zeros(len(source), bool)
    for _ in range(hops):
        needed = reached[target]
        reached[source[needed]] = True
    edges = edges[:, reached[target] if degrees else needed]
    kept = np.union1d(nodes, edges)
    inner = sparse.diags_array(reached[kept].astype(features.dtype)) @ features[kept]
    inner.eliminate_zeros()
    return Inputs.of(inner, np.searchsorted(kept, edges)), indices(np.searchsorted(kept, nodes))


def fit_whole(
    model: nn.Module,
    inputs: Inputs,
    params: Training,
    *,
    validate: Callable[[], Mapping[str, float]],
    monitor: str | None,
) -> History:
    """Adam at a constant rate, with one step an epoch."""
    plain = TrainParams(
        epochs=params.epochs,
        patience=params.patience,
        batch_size=1,
        accumulation_steps=1,
        warmup_share=0.0,
        weight_decay=0.0,  # the models add an L2 term instead, as the papers do
        max_gradient_norm=1e9,
        precision="float32",
    )
    return fit(
        model,
        _OneBatch(inputs),
        learning_rates=[(model, params.learning_rate)],
        validate=torch.no_grad()(validate),
        monitor=monitor,
        params=plain,
        seed=0,
        memory_savers=[f"lower hidden_width ({params.hidden_width})"],
        decay_rates=False,
        quiet=True,
    )


class _OneBatch(NamedTuple):
    inputs: Inputs

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[Any]:
        return [[0]]

    def batch(self, examples: Any) -> Inputs:
        return self.inputs
