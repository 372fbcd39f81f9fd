"""Scored questions, their accuracy, and their files: Parquet, JSON Lines or a leaderboard's CSV."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import logsumexp, softmax

from kegcl._io.artifacts import TableFormat
from kegcl._io.table_files import write_table
from kegcl.qa._data.questions import Question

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


class Prediction(NamedTuple):
    """A question, a score for each of its choices, and the right one's position if known."""

    question: Question
    scores: np.ndarray
    answer: int | None

    @property
    def choice(self) -> int:
        return int(self.scores.argmax())

    @property
    def correct(self) -> bool | None:
        """A repeated choice is right under either label: no model can tell the two apart."""
        choices = self.question.choices
        if self.answer is None:
            return None
        return choices[self.choice] == choices[self.answer]


def summarize(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy, as a fraction, and mean cross-entropy, over the questions that have answers."""
    marked = [each for each in predictions if each.answer is not None]
    return {
        "accuracy": fmean(bool(each.correct) for each in marked),
        "loss": fmean(logsumexp(each.scores) - each.scores[each.answer] for each in marked),
    }


def save_predictions(path: Path, predictions: Sequence[Prediction]) -> None:
    """Write the format that the suffix names."""
    table = prediction_table(predictions)
    write_table(path, _PREDICTIONS, table, csv_columns=["id", "prediction"], csv_header=False)


def prediction_table(predictions: Sequence[Prediction]) -> pa.Table:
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
    return _PREDICTIONS.from_rows(rows)


def load_scores(path: Path) -> dict[str, np.ndarray]:
    """Each question's scores, by its id, from a Parquet file."""
    table, _ = _PREDICTIONS.read(path)
    return dict(zip(table["id"].to_pylist(), table["scores"].to_numpy(), strict=True))
