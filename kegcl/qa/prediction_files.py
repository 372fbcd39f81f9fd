"""Predictions as Parquet, JSON Lines or a leaderboard's CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from kegcl.artifacts import TableFormat, write_text
from kegcl.errors import InputError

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
# What a spreadsheet would run as a formula. A signed number is only a number.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)[=+@-]")


def save_predictions(path: Path, predictions: Sequence["Prediction"]) -> None:
    """Write the format that the suffix names."""
    check_predictions_path(path)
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
    _WRITERS[path.suffix.lower()](path, _PREDICTIONS.from_rows(rows))


def load_scores(path: Path) -> dict[str, np.ndarray]:
    """Each question's scores, by its id, from a Parquet file."""
    table, _ = _PREDICTIONS.read(path)
    return dict(zip(table["id"].to_pylist(), table["scores"].to_numpy(), strict=True))


def check_predictions_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(path, f"the output's name must end in one of {', '.join(_WRITERS)}")


def _write_csv(path: Path, table: pa.Table) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row.values()]
        for row in table.select(["id", "prediction"]).to_pylist()
    )
    write_text(path, text.getvalue())


def _write_json_lines(path: Path, table: pa.Table) -> None:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist())
    write_text(path, "".join(lines))


_WRITERS: dict[str, Callable[[Path, pa.Table], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".parquet": lambda path, table: _PREDICTIONS.write(path, [table]),
}
