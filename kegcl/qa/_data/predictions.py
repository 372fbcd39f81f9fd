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


class OpenPrediction(Prediction):
    """For a question that came without choices. `answer` is None where no candidate is right."""

    #: The names that count as its answer, if known.
    answers: tuple[str, ...] | None = None

    @property
    def correct(self) -> bool | None:
        if self.answers is None:
            return None
        return self.answer is not None and self.answer == self.choice


def summarize(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy, as a fraction, and mean cross-entropy, over the questions that have answers.

    The loss leaves out an open question with no right candidate, and is 0 if all are such.
    """
    marked = [each for each in predictions if each.correct is not None]
    losses = [logsumexp(at.scores) - at.scores[at.answer] for at in marked if at.answer is not None]
    return {
        "accuracy": fmean(bool(each.correct) for each in marked),
        "loss": fmean(losses or [0]),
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
            "probabilities": softmax(each.scores) if len(each.scores) else [],
            "prediction": each.question.labels[each.choice] if len(each.scores) else None,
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
