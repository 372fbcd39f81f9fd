"""Where a model for inference is right: HANS by heuristic, and GLUE's diagnostics by category."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from kegcl.sift._modeling.metrics import METRICS

_Rows = Sequence[Mapping[str, Any]]


def hans_accuracies(rows: _Rows) -> dict[str, dict[str, float]]:
    """By heuristic and label. Any prediction but entailment counts as non-entailment."""
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        right = (row["prediction"] == "entailment") == (row["label"] == "entailment")
        marks[row["groups"][0]][row["label"]].append(right)
    return {
        heuristic: {label: fmean(marks[heuristic][label]) for label in sorted(marks[heuristic])}
        for heuristic in sorted(marks)
    }


def diagnostic_correlations(rows: _Rows, *, three_way: bool) -> dict[str, float]:
    """Matthews' correlation over all, and by category. Two-way, neutral joins contradiction."""
    number = {"entailment": 1, "neutral": 2 * three_way}
    pairs = defaultdict(list)
    for row in rows:
        for group in ("all", *row["groups"]):
            pairs[group].append([number.get(row[key], 0) for key in ("label", "prediction")])
    return {group: METRICS["matthews"](*np.array(pairs[group]).T) for group in sorted(pairs)}
