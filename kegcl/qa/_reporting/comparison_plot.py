"""A comparison as a picture: each seed's accuracy, and the differences with their intervals."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from kegcl._io.files import atomic_path
from kegcl.errors import InputError, printable
from kegcl.qa._reporting.comparison import Comparison

_BLUE, _GREY = "#1d6fb8", "#8a929c"
# Without dates, the same runs give the same file.
_METADATA: dict[str, Any] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def draw_comparison(comparison: Comparison, path: Path, metric: str = "accuracy") -> None:
    if (suffix := path.suffix.lower()) not in _METADATA:
        raise InputError(path, f"the plot's name must end in one of {', '.join(_METADATA)}")
    # A dollar sign in a name is not mathematics.
    with (
        matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "kegcl"}),
        atomic_path(path) as scratch,
    ):
        _figure(comparison, metric).savefig(
            scratch, format=suffix[1:], dpi=120, metadata=_METADATA[suffix]
        )


def _figure(comparison: Comparison, metric: str) -> Figure:
    groups = comparison.groups
    labels = [textwrap.fill(printable(group.label), 44) for group in groups]
    lines = max(label.count("\n") for label in labels)
    figure = Figure(figsize=(9.5, 1.1 + (0.32 + 0.16 * lines) * len(groups)), layout="constrained")
    accuracy, difference = figure.subplots(1, 2, sharey=True)
    for row, group in enumerate(groups):
        points = [100 * each for each in group.accuracies]
        accuracy.plot(points, [row] * len(points), "o", color=_BLUE, alpha=0.45, markersize=5)
        accuracy.plot(100 * group.mean, row, "|", color="black", markersize=12)
        if group.difference:
            mean, low, high = (100 * each for each in group.difference)
            colour = _GREY if low <= 0 <= high else _BLUE
            difference.hlines(row, low, high, color=colour)
            difference.plot(mean, row, "o", color=colour, markersize=5)
    difference.axvline(0, color="black", linewidth=0.8)
    accuracy.set_yticks(range(len(groups)), labels)
    accuracy.set_ylim(len(groups) - 0.5, -0.5)
    accuracy.set_xlabel(f"{comparison.dataset} {comparison.split} {metric}, %: seeds and mean")
    difference.set_xlabel("points above the baseline, with 95% interval")
    for axes in (accuracy, difference):
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(left=False)
        axes.grid(color="#eceff2")
    return figure
