"""Link prediction, as Kipf and Welling's graph auto-encoder (2016) does it."""

from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import average_precision_score, roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import softplus

from kegcl.citation._inputs import Inputs, both_ways, fit_whole, indices
from kegcl.citation.models import TwoLayers
from kegcl.citation.network import Network
from kegcl.citation.params import LinkTraining
from kegcl.errors import KegclError
from kegcl.nn.heads import LinkHead

#: `mlp` learns from the same edges, but passes no message along them.
LINK_MODELS = ("gcn", "mlp")


class Pairs(NamedTuple):
    """Edges, and as many pairs of nodes that have none, both as [2, pairs]."""

    linked: np.ndarray
    unlinked: np.ndarray


class EdgeSplit(NamedTuple):
    #: The only edges that carry messages or enter the loss.
    train: np.ndarray
    dev: Pairs
    test: Pairs


def split_edges(network: Network, params: LinkTraining, *, seed: int) -> EdgeSplit:
    random, count = np.random.default_rng(seed), network.edges.shape[1]
    sizes = np.cumsum(
        [max(1, round(count * each)) for each in (params.dev_share, params.test_share)]
    )
    dev, test, train = np.split(random.permutation(network.edges, axis=1), sizes, axis=1)
    if not train.size:
        raise KegclError(f"links: {count} edges are too few to hold some out")
    others = np.split(_unlinked(network, sizes[1], random), sizes[:1], axis=1)
    return EdgeSplit(train, Pairs(dev, others[0]), Pairs(test, others[1]))


def predict_links(
    network: Network, model: str, params: LinkTraining, *, seed: int
) -> dict[str, float]:
    """AUC and average precision on the test edges, at the epoch with the best dev AUC."""
    split = split_edges(network, params, seed=seed)
    torch.manual_seed(seed)
    layers = TwoLayers(model, params, in_width=network.features.shape[1], out_width=params.width)
    inputs = Inputs.of(network.features, both_ways(split.train))
    linker = _Linker(layers, split.train)

    @torch.no_grad()
    def scored(pairs: Pairs) -> tuple[np.ndarray, np.ndarray, float]:
        z = layers(*inputs)
        linked, unlinked = (linker.head(z, indices(each)) for each in pairs)
        truth = np.repeat([True, False], len(linked))
        return truth, torch.cat([linked, unlinked]).cpu().numpy(), _loss(linked, unlinked).item()

    def validate() -> dict[str, float]:
        truth, scores, loss = scored(split.dev)
        return {"auc": roc_auc_score(truth, np.nan_to_num(scores)), "loss": loss}

    fit_whole(linker, inputs, params, validate=validate, monitor="auc")
    truth, scores, _ = scored(split.test)
    return {
        "auc": float(roc_auc_score(truth, scores)),
        "average_precision": float(average_precision_score(truth, scores)),
    }


class _Linker(nn.Module):
    def __init__(self, layers: TwoLayers, edges: np.ndarray) -> None:
        super().__init__()
        self.layers, self.head, self._edges = layers, LinkHead(), indices(edges)

    def forward(self, inputs: Inputs) -> dict[str, Tensor]:
        z = self.layers(*inputs)
        # Any two nodes: to leave held-out edges out of the draw would tell the model of them.
        drawn = torch.randint_like(self._edges, len(z))
        loss = _loss(self.head(z, self._edges), self.head(z, drawn))
        return {"loss": loss + self.layers.penalty()}


def _loss(linked: Tensor, unlinked: Tensor) -> Tensor:
    return softplus(-linked).mean() + softplus(unlinked).mean()


def _unlinked(network: Network, count: int, random: np.random.Generator) -> np.ndarray:
    nodes, (low, high) = len(network.ids), network.edges
    if nodes * (nodes - 1) // 2 - len(low) < count:
        raise KegclError("links: nearly every two nodes are linked, so there is nothing to predict")
    taken, found = set((low * nodes + high).tolist()), list[tuple[int, int]]()
    while len(found) < count:
        for one, other in np.sort(random.integers(nodes, size=(count, 2))).tolist():
            if one != other and one * nodes + other not in taken:
                taken.add(one * nodes + other)
                found.append((one, other))
    return np.array(found[:count]).T
