"""Cora, CiteSeer and PubMed, in the files and with the split of Yang et al. (2016)."""

import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from kegcl._io.reading.lines import read_lines
from kegcl.citation.network import Network, distinct_edges
from kegcl.errors import InputError, first_line

PARTS = ("allx", "ally", "graph", "test.index", "tx", "ty", "y")
_DEV_NODES = 500


def find_file(folder: Path, dataset: str, part: str) -> Path | None:
    """In the folder itself, or where PyG keeps it: Cora/raw."""
    name = f"ind.{dataset}.{part}"
    places = (folder.glob(pattern) for pattern in ("*", "*/*", "*/raw/*"))
    return next((path for paths in places for path in paths if path.name.lower() == name), None)


def read_planetoid(folder: Path, dataset: str) -> Network:
    found = {part: find_file(folder, dataset, part) for part in PARTS}
    parts: dict[str, Any] = {}
    for part, path in found.items():
        if path is None:
            raise InputError(folder, f"holds no ind.{dataset}.{part}")
        parts[part] = _node_numbers(path) if part == "test.index" else _unpickled(path)
    try:
        return _network(parts)
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        problem = f"the ind.{dataset}.* files do not fit together ({first_line(error)})"
        raise InputError(folder, problem) from None


def _network(parts: dict[str, Any]) -> Network:
    test, count = parts["test.index"], max(parts["graph"]) + 1
    # The test rows are in the index's order. CiteSeer skips some nodes, which have no label.
    nodes = np.concatenate([np.arange(parts["allx"].shape[0]), test])
    place = sparse.csr_array(
        (np.ones(len(nodes), np.float32), (nodes, np.arange(len(nodes)))), (count, len(nodes))
    )
    one_hot, labels = np.concatenate([parts["ally"], parts["ty"]]), np.full(count, -1)
    labels[nodes] = one_hot.argmax(axis=1)
    pairs = [(node, other) for node, others in parts["graph"].items() for other in others]
    train = len(parts["y"])
    return Network(
        ids=list(map(str, range(count))),
        features=sparse.csr_array(place @ sparse.vstack([parts["allx"], parts["tx"]]), dtype="f4"),
        edges=distinct_edges(np.array(pairs).T),
        classes=list(map(str, range(one_hot.shape[1]))),
        labels=labels,
        train=np.arange(train),
        dev=np.arange(train, train + _DEV_NODES),
        test=np.sort(test),
    )


def _node_numbers(path: Path) -> np.ndarray:
    numbers = []
    for number, line in read_lines(path):
        if not line.strip().isdecimal():
            raise InputError(
                path, f"expected a node's number, got {line.strip()!r:.40}", line=number
            )
        numbers.append(int(line))
    return np.array(numbers, np.int64)


class _ArrayUnpickler(pickle.Unpickler):
    """The files are Python 2 pickles. This builds arrays and lists from them, and runs nothing."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "csr_matrix": sparse.csr_matrix,
            "_reconstruct": np.empty(0).__reduce__()[0],
            "ndarray": np.ndarray,
            "dtype": np.dtype,
            "defaultdict": defaultdict,
            "list": list,
        }
        if name not in allowed:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return allowed[name]


def _unpickled(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return _ArrayUnpickler(file, encoding="latin1").load()
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(path, f"not a Planetoid file ({first_line(error)})") from None
