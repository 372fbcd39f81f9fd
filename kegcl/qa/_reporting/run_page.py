"""The report on a run."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from kegcl import paths
from kegcl._runtime.messages import progress
from kegcl.errors import KegclError
from kegcl.qa._answering.explanation import explain
from kegcl.qa._answering.results import Explanation
from kegcl.qa._data.findings import OUT_OF_STEP, Evidence
from kegcl.qa._data.open_questions import OpenQuestion, load_open_questions
from kegcl.qa._data.predictions import Prediction, load_scores, summarize
from kegcl.qa._data.subgraphs import stored_pair_similarity
from kegcl.qa._modeling.scoring import untrained_accuracy
from kegcl.qa._reading.choices import choice_letters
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
    scores, run = load_scores(paths.PREDICTIONS), load_run(split)
    if not (paths.TRAIN_CURVE.exists() and paths.DEV_CURVE.exists()):  # a later run failed
        raise KegclError(OUT_OF_STEP)
    steps, epochs = pd.read_csv(paths.TRAIN_CURVE), pd.read_csv(paths.DEV_CURVE)
    metrics = json.loads((paths.METRICS / "eval.json").read_bytes())
    kept = json.loads((paths.METRICS / "train.json").read_bytes())["best_epoch"]
    opened = [row for row in load_open_questions(paths.OPEN_QUESTIONS) if row[0].split == split]
    # Such a question's stored choices are only the few that training would see.
    open_ids = {question.id for question, _ in opened}
    chosen = [at for at, each in enumerate(run.examples.questions) if each.id not in open_ids]
    studied = chain((_study(run, at, scores) for at in chosen), _study_open(opened, scores))
    shown = progress(studied, label="Explaining", unit="questions", total=len(chosen) + len(opened))
    predictions, traits, rows = zip(*shown, strict=True)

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
        "untrained_similarity": None
        if opened
        else untrained_accuracy(run.examples, stored_pair_similarity(paths.SUBGRAPHS)),
        "best_epoch": kept,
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
        dev_figure=figures.dev_figure(epochs, kept),
        epochs=len(epochs),
        calibration_figure=figures.calibration_figure(summary["calibration"]["bins"]),
        data=sorted(rows, key=lambda row: (row["correct"], -row["probability"])),
    )
    return summary


def _study(
    run: StoredRun, at: int, stored: dict[str, np.ndarray]
) -> tuple[Prediction, Traits, dict[str, Any]]:
    """Figures come from the stored scores, so that they equal those of `evaluate` to the digit."""
    explanation = explain(*run, at, paths=_PATHS)
    question = explanation.answer.question
    assert run.examples.answers
    scores = _stored_scores(question.id, explanation.answer.scores, stored)
    prediction = Prediction(question, scores, right := run.examples.answers[at])
    return (
        prediction,
        Traits.of(explanation.evidence),
        _row(prediction, [question.choices[right]], explanation),
    )


def _study_open(
    rows: Sequence[OpenQuestion], stored: dict[str, np.ndarray]
) -> Iterator[tuple[Prediction, Traits, dict[str, Any]]]:
    if not rows:
        return
    from kegcl.qa._answering.answerer import Answerer

    model = Answerer(paths.MODEL)
    for prediction, (_, answers) in zip(model._predictor.open_rows(rows), rows, strict=True):
        question, explanation = prediction.question, None
        _stored_scores(question.id, prediction.scores.tolist(), stored)
        if question.choices:
            asked = replace(question, labels=[*map(choice_letters, range(len(question.choices)))])
            explanation = explain(model._model, *model._knowledge.prepare([asked]), 0, paths=_PATHS)
        evidence = explanation.evidence if explanation else Evidence(question.text, [], None, [])
        yield prediction, Traits.of(evidence), _row(prediction, answers or (), explanation)


def _stored_scores(name: str, again: list[float], stored: dict[str, np.ndarray]) -> np.ndarray:
    scores = stored.get(name, np.empty(0))
    if len(scores) != len(again) or not np.allclose(scores, again, atol=_SCORE_TOLERANCE):
        raise KegclError(OUT_OF_STEP)
    return scores


def _row(
    prediction: Prediction, answers: Sequence[str], explanation: Explanation | None
) -> dict[str, Any]:
    """An open question that names nothing in the graph has no choices, and so no explanation."""
    question = prediction.question
    return {
        "id": question.id,
        "text": question.text,
        "choices": question.choices,
        "chosen": question.choices[prediction.choice] if explanation else None,
        "answers": list(answers),
        "correct": prediction.correct,
        "probability": float(softmax(prediction.scores).max()) if explanation else 0.0,
        "packed": explanation and packed(explanation, prediction.answer),
    }
