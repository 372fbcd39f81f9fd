"""Predictions as Parquet, JSON Lines or a leaderboard's CSV."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from kegcl._table_files import write_table
from kegcl.artifacts import TableFormat

if TYPE_CHECKING:
    from kegcl.qa.evaluation import Prediction

_PREDICTIONS = TableFormat(
    "predictions",
    1,
    pa.schema(
        {
            "id": pa.string(),
            "split": pa.string(),
            "labels": pa.list_(pa.string()),
            "scores": pa.list_(pa.float32()),
            "probabilities": pa.list_(pa.float32()),
            "prediction": pa.string(),
            "answer": pa.string(),
            "correct": pa.bool_(),
        }
    ),
)


def save_predictions(path: Path, predictions: Sequence["Prediction"]) -> None:
    """Write the format that the suffix names."""
    rows = (
        {
            "id": each.question.id,
            "split": each.question.split,
            "labels": each.question.labels,
            "scores": each.scores,
            "probabilities": softmax(each.scores),
            "prediction": each.question.labels[each.choice],
            "answer": None if each.answer is None else each.question.labels[each.answer],
            "correct": each.correct,
        }
        for each in predictions
    )
    table = _PREDICTIONS.from_rows(rows)
    write_table(path, _PREDICTIONS, table, csv_columns=["id", "prediction"], csv_header=False)


def load_scores(path: Path) -> dict[str, np.ndarray]:
    """Each question's scores, by its id, from a Parquet file."""
    table, _ = _PREDICTIONS.read(path)
    return dict(zip(table["id"].to_pylist(), table["scores"].to_numpy(), strict=True))
