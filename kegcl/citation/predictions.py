"""Each node's predicted label and hidden vector, on disk."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl._io.ragged import Ragged
from kegcl.citation.network import Network
from kegcl.citation.nodes import NodeRun

_PREDICTIONS = TableFormat(
    "node predictions",
    1,
    pa.schema(
        dict.fromkeys(["dataset", "model", "id", "split", "label", "predicted"], pa.string())
        | {"probability": pa.float32(), "hidden": pa.large_list(pa.float32())}
    ),
)


def prediction_table(dataset: str, model: str, network: Network, run: NodeRun) -> pa.Table:
    count, width = run.hidden.shape
    classes, split = np.array([*network.classes, None]), np.full(count, None)
    split[network.train], split[network.dev], split[network.test] = "train", "dev", "test"
    return _PREDICTIONS.table(
        {
            "dataset": [dataset] * count,
            "model": [model] * count,
            "id": network.ids,
            "split": split,
            "label": classes[network.labels],
            "predicted": classes[run.probabilities.argmax(axis=1)],
            "probability": run.probabilities.max(axis=1),
            "hidden": Ragged(run.hidden.ravel(), width * np.arange(count + 1)).to_arrow(),
        }
    )


def save_predictions(path: Path, tables: Iterable[pa.Table]) -> None:
    _PREDICTIONS.write(path, tables)
