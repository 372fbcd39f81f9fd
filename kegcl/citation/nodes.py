"""Node classification."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kegcl.citation._inputs import Inputs, around, both_ways, fit_whole, indices
from kegcl.citation.models import TwoLayers
from kegcl.citation.network import Network
from kegcl.citation.params import Training
from kegcl.nn.heads import NodeHead


class NodeRun(NamedTuple):
    """The model of the epoch with the lowest dev loss, on every node."""

    #: [nodes, hidden width] and [nodes, classes]
    hidden: np.ndarray
    probabilities: np.ndarray
    dev_accuracy: float
    test_accuracy: float
    epochs: int


def classify_nodes(network: Network, model: str, params: Training, *, seed: int) -> NodeRun:
    if model == "gcn_random_splits":
        network = network.resplit(seed)
    torch.manual_seed(seed)
    widths = {"in_width": network.features.shape[1], "out_width": len(network.classes)}
    layers = TwoLayers(model, params, **widths)
    # Few nodes have labels, so most of a graph has no part in a loss.
    train, dev = (_Labelled(layers, network, nodes) for nodes in (network.train, network.dev))
    history = fit_whole(
        train, train.inputs, params, validate=lambda: {"loss": dev.error().item()}, monitor=None
    )
    whole = Inputs.of(network.features, both_ways(network.edges))
    with torch.no_grad():
        hidden, probabilities = layers.hidden(*whole), layers(*whole).softmax(dim=1).cpu().numpy()
    right = probabilities.argmax(axis=1) == network.labels
    return NodeRun(
        hidden=hidden.cpu().numpy(),
        probabilities=probabilities,
        dev_accuracy=float(right[network.dev].mean()),
        test_accuracy=float(right[network.test].mean()),
        epochs=len(history.epochs),
    )


class _Labelled(nn.Module):
    def __init__(self, layers: TwoLayers, network: Network, nodes: np.ndarray) -> None:
        super().__init__()
        self.layers, self.head = layers, NodeHead()
        self.inputs, self._nodes = around(
            network.features,
            both_ways(network.edges),
            nodes,
            hops=layers.hops,
            degrees=layers.reads_degrees,
        )
        self._labels = indices(network.labels[nodes])

    def error(self) -> Tensor:
        return cross_entropy(self.head(self.layers(*self.inputs), self._nodes), self._labels)

    def forward(self, _: Inputs) -> dict[str, Tensor]:
        return {"loss": self.error() + self.layers.penalty()}
