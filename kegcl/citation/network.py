"""An undirected graph with features, some of whose nodes have labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True, kw_only=True)
class Network:
    ids: list[str]
    #: [nodes, width] in float32.
    features: sparse.csr_array
    #: [2, edges]: each edge once, with its lower end first, and no self-loops.
    edges: np.ndarray
    classes: list[str]
    #: [nodes]: a position in `classes`, or −1.
    labels: np.ndarray
    # The nodes of each split.
    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray

    def normalized(self) -> Self:
        """With each node's features scaled so that their sizes sum to 1."""
        sums = abs(self.features).sum(axis=1)
        scale = sparse.diags_array(1 / np.where(sums > 0, sums, 1).astype(np.float32))
        return replace(self, features=sparse.csr_array(scale @ self.features))

    def resplit(self, seed: int) -> Self:
        """Splits of the same sizes, and with as many training nodes of each class, at random."""
        random = np.random.default_rng(seed)
        order = random.permutation(np.flatnonzero(self.labels >= 0))
        counts = np.bincount(self.labels[self.train])
        train = np.concatenate(
            [order[self.labels[order] == label][:count] for label, count in enumerate(counts)]
        )
        dev, test, _ = np.split(
            order[~np.isin(order, train)], np.cumsum([len(self.dev), len(self.test)])
        )
        return replace(self, train=train, dev=dev, test=test)


def distinct_edges(ends: np.ndarray) -> np.ndarray:
    """[2, pairs] in either direction, repeats and self-loops among them, as `Network.edges`."""
    low, high = np.sort(ends.astype(np.int64).reshape(2, -1), axis=0)
    count = high.max(initial=0) + 1
    return np.stack(np.divmod(np.unique((low * count + high)[low != high]), count))
