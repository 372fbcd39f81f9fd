"""The report's plots, each as the address of an embedded SVG image."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

_BLUE, _ORANGE, _GREY = "#1d6fb8", "#c2610c", "#8a929c"
_MOST_POINTS = 120


def loss_figure(steps: pd.DataFrame) -> str:
    axes = _axes("step", "loss")
    means = steps.groupby(np.arange(len(steps)) * _MOST_POINTS // len(steps)).mean()
    marker = "o" if len(means) == 1 else ""
    axes.plot(means.step, means.cross_entropy, marker=marker, color=_BLUE, label="cross-entropy")
    if means.contrastive.any():
        axes.plot(means.step, means.contrastive, marker=marker, color=_ORANGE, label="contrastive")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.legend(frameon=False)
    return _address(axes)


def dev_figure(epochs: pd.DataFrame, kept: int) -> str:
    axes = _axes("epoch", "accuracy")
    loss = axes.twinx()
    axes.plot(epochs.epoch, epochs.dev_accuracy, "o-", color=_BLUE)
    axes.axvline(kept, color=_GREY, linestyle=":")
    above = axes.get_xaxis_transform()
    axes.text(kept, 1.01, "kept", transform=above, ha="center", va="bottom", color="#5f6b78")
    loss.plot(epochs.epoch, epochs.dev_loss, "s--", color=_ORANGE, markersize=4)
    loss.spines["top"].set_visible(False)
    loss.set_ylabel("loss", color=_ORANGE)
    axes.yaxis.label.set_color(_BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _address(axes)


def calibration_figure(bins: Sequence[Mapping[str, Any]]) -> str:
    axes = _axes("probability of the chosen answer", "accuracy")
    table = pd.DataFrame(bins)
    low, high = np.transpose(table.interval.tolist())
    axes.plot([0, 1], [0, 1], ":", color=_GREY)
    axes.vlines(table.confidence, low, high, color=_BLUE, alpha=0.4)
    axes.plot(table.confidence, table.accuracy, "o-", color=_BLUE, markersize=4)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return _address(axes)


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(4.2, 2.9), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#eceff2")
    return axes


def _address(axes: Axes) -> str:
    image = io.BytesIO()
    # A fixed salt and no date, so that the same run gives the same page.
    with matplotlib.rc_context({"svg.hashsalt": "kegcl"}):
        assert isinstance(axes.figure, Figure)
        axes.figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
