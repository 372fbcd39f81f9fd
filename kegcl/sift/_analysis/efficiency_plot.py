"""The picture of sample efficiency."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from kegcl._io.files import atomic_path


def draw_efficiency(path: Path, results: Mapping[str, Any], *, model: str, metric: str) -> None:
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes, sizes = figure.subplots(), list(map(int, results))
    mean, low, high = (
        [100 * each["difference"][part] for each in results.values()]
        for part in ("mean", "low", "high")
    )
    axes.axhline(0, color="black", linewidth=0.8)
    axes.vlines(sizes, low, high)
    axes.plot(sizes, mean, "o-")
    axes.set(
        xscale="log", xlabel="training examples", ylabel=f"dev {metric}: {model} less lm, points"
    )
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    if not sizes:
        axes.set(xscale="linear", xticks=[], title="analyses.sizes is empty")
    with atomic_path(path) as scratch:
        figure.savefig(scratch, format="png", dpi=100)
