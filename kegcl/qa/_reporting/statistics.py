"""Accuracy with intervals, its slices, and calibration."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from kegcl.qa._data.calibration import calibration_error, confidence_bins
from kegcl.qa._data.findings import Evidence

_NEGATION = re.compile(
    r"\b(no|not|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|unlikely)\b"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
_NEGATIONS = ("no negation word", "negation word")
_GROUNDINGS = ("all grounded", "a choice not grounded", "question not grounded")


class Traits(NamedTuple):
    """What a question is sliced by."""

    negation: str
    #: The mean number of facts in its choices' subgraphs.
    facts: float
    grounding: str

    @classmethod
    def of(cls, evidence: Evidence) -> "Traits":
        gap = 2 if not evidence.spans else any(not choice.spans for choice in evidence.choices)
        return cls(
            _NEGATIONS[bool(_NEGATION.search(evidence.text))],
            float(np.mean([len(choice.facts) for choice in evidence.choices] or [0])),
            _GROUNDINGS[gap],
        )


def accuracy(correct: np.ndarray) -> dict[str, Any]:
    """With Wilson's 95% interval. Of no questions, there is neither."""
    if not len(correct):
        return {"questions": 0, "accuracy": None, "interval": None}
    interval = binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
    return {
        "questions": len(correct),
        "accuracy": float(correct.mean()),
        "interval": [float(interval.low), float(interval.high)],
    }


def slices(traits: Sequence[Traits]) -> dict[str, dict[str, np.ndarray]]:
    """For each way of slicing, each slice's name and a mask of its questions."""
    negation, facts, grounding = map(np.array, zip(*traits, strict=True))
    return {
        "negation": {name: negation == name for name in _NEGATIONS},
        "graph_size": _thirds(facts.round().astype(int)),
        "grounding": {name: grounding == name for name in _GROUNDINGS},
    }


def _thirds(sizes: np.ndarray) -> dict[str, np.ndarray]:
    """Equal sizes stay together, so there may be fewer than three."""
    third = np.searchsorted(np.quantile(sizes, [1 / 3, 2 / 3]), sizes)
    masks = [third == each for each in np.unique(third)]
    return {_size_range(sizes[mask].min(), sizes[mask].max()): mask for mask in masks}


def _size_range(least: int, most: int) -> str:
    if least < most:
        return f"{least} to {most} facts"
    return "1 fact" if most == 1 else f"{most} facts"


def calibration(confidence: np.ndarray, correct: np.ndarray) -> dict[str, Any]:
    bins = [
        {"confidence": float(confidence[mask].mean())} | accuracy(correct[mask])
        for mask in confidence_bins(confidence)
    ]
    return {"error": calibration_error(confidence, correct), "bins": bins}
