"""The report on a run."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from kegcl import paths
from kegcl._runtime.messages import progress
from kegcl.errors import KegclError
from kegcl.qa._answering.explanation import explain
from kegcl.qa._data.findings import OUT_OF_STEP
from kegcl.qa._data.open_questions import load_open_questions
from kegcl.qa._data.predictions import Prediction, load_scores, summarize
from kegcl.qa._data.subgraphs import stored_pair_similarity
from kegcl.qa._modeling.scoring import untrained_accuracy
from kegcl.qa._reporting import figures
from kegcl.qa._reporting.pages import check_page_path, packed, write_page
from kegcl.qa._reporting.statistics import Traits, accuracy, calibration, slices
from kegcl.qa._reporting.stored_run import StoredRun, load_run

_PATHS = 3
# Well above what another device's rounding changes, and below what other weights do.
_SCORE_TOLERANCE = 1e-3


def write_report(path: Path, split: str) -> dict[str, Any]:
    """Write the page, and return its figures."""
    check_page_path(path)
    if load_open_questions(paths.OPEN_QUESTIONS):
        raise KegclError(
            f"the page does not cover questions without choices; see {paths.PREDICTIONS}"
        )
    scores, run = load_scores(paths.PREDICTIONS), load_run(split)
    if not (paths.TRAIN_CURVE.exists() and paths.DEV_CURVE.exists()):  # a later run failed
        raise KegclError(OUT_OF_STEP)
    steps, epochs = pd.read_csv(paths.TRAIN_CURVE), pd.read_csv(paths.DEV_CURVE)
    metrics = json.loads((paths.METRICS / "eval.json").read_bytes())
    shown = progress(range(len(run.examples.questions)), label="Explaining", unit="questions")
    predictions, traits, rows = zip(*(_study(run, at, scores) for at in shown), strict=True)

    correct = np.array([each.correct for each in predictions])
    confidence = np.array([row["probability"] for row in rows])
    masks = slices(traits)
    for at, row in enumerate(rows):
        row["slices"] = [name for way in masks.values() for name, mask in way.items() if mask[at]]
    summary = {
        "dataset": run.model.params.dataset,
        "split": split,
        **accuracy(correct),
        "loss": float(summarize(predictions)["loss"]),
        "untrained_similarity": untrained_accuracy(
            run.examples, stored_pair_similarity(paths.SUBGRAPHS)
        ),
        "slices": {
            way: {name: accuracy(correct[mask]) for name, mask in each.items()}
            for way, each in masks.items()
        },
        "calibration": calibration(confidence, correct),
    }
    write_page(
        path,
        "report",
        **summary,
        params=run.model.params,
        without_concept=metrics["dev_without_concept"]["accuracy"] if split == "dev" else None,
        loss_figure=figures.loss_figure(steps),
        dev_figure=figures.dev_figure(epochs),
        calibration_figure=figures.calibration_figure(summary["calibration"]["bins"]),
        data=sorted(rows, key=lambda row: (row["correct"], -row["probability"])),
    )
    return summary


def _study(
    run: StoredRun, at: int, stored: dict[str, np.ndarray]
) -> tuple[Prediction, Traits, dict[str, Any]]:
    """Figures come from the stored scores, so that they equal those of `evaluate` to the digit."""
    explanation = explain(*run, at, paths=_PATHS)
    question, again = explanation.answer.question, explanation.answer.scores
    scores = stored.get(question.id, np.empty(0))
    if len(scores) != len(again) or not np.allclose(scores, again, atol=_SCORE_TOLERANCE):
        raise KegclError(OUT_OF_STEP)
    assert run.examples.answers
    prediction = Prediction(question, scores, right := run.examples.answers[at])
    row = {
        "id": question.id,
        "text": question.text,
        "choices": question.choices,
        "chosen": prediction.choice,
        "right": right,
        "correct": prediction.correct,
        "probability": float(softmax(scores).max()),
        "packed": packed(explanation, right),
    }
    return prediction, Traits.of(explanation.evidence), row
