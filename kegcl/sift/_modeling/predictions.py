"""Files of predicted labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from kegcl._io.artifacts import TableFormat
from kegcl._io.table_files import write_table
from kegcl.sift._data.tasks import Example
from kegcl.sift._headers import LabelerHeader

_PREDICTIONS = TableFormat(
    "labels",
    1,
    pa.schema(
        dict.fromkeys(["id", "split", "prediction", "label"], pa.string())
        | {"probability": pa.float64(), "groups": pa.list_(pa.string())}
    ),
)


def prediction_rows(
    header: LabelerHeader, examples: Sequence[Example], outputs: np.ndarray
) -> list[dict[str, Any]]:
    """For regression, `prediction` is a number as text, and there is no `probability`."""
    return [
        {"id": each.id, "split": each.split, "label": each.label, "groups": each.groups}
        | _prediction(header, output)
        for each, output in zip(examples, outputs.astype(float), strict=True)
    ]


def _prediction(header: LabelerHeader, output: np.ndarray) -> dict[str, Any]:
    if header.classes:
        best = output.argmax()
        return {"prediction": header.classes[best], "probability": float(softmax(output)[best])}
    mean, spread = header.scale
    return {"prediction": f"{mean + spread * output[0]:.6g}", "probability": None}


def save_predictions(path: Path, rows: list[dict[str, Any]]) -> None:
    table = _PREDICTIONS.from_rows(rows)
    write_table(path, _PREDICTIONS, table, csv_columns=["id", "prediction"], csv_header=True)


def load_predictions(path: Path, split: str) -> list[dict[str, Any]]:
    return [row for row in _PREDICTIONS.read(path)[0].to_pylist() if row["split"] == split]
