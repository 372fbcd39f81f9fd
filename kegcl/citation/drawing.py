"""t-SNE pictures of hidden layers."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.manifold import TSNE

from kegcl._io.files import atomic_path
from kegcl.citation.network import Network
from kegcl.errors import printable

# More would take minutes, and only hide each other.
_MOST_POINTS, _MOST_IN_LEGEND = 3_000, 10


def draw_hidden(path: Path, title: str, network: Network, hidden: Mapping[str, np.ndarray]) -> None:
    """A panel for each model's hidden vectors, coloured by the nodes' true labels."""
    shown = np.random.default_rng(0).permutation(len(network.ids))[:_MOST_POINTS]
    palette = matplotlib.colormaps["tab10"]
    colours = [palette(at % 10) if at >= 0 else "lightgrey" for at in network.labels[shown]]
    # A dollar sign in a label is not mathematics.
    with matplotlib.rc_context({"text.parse_math": False}), atomic_path(path) as scratch:
        figure = Figure(figsize=(4.5 * len(hidden) + 1, 4.5), layout="constrained")
        panels = figure.subplots(1, len(hidden), squeeze=False)[0]
        for axes, (model, vectors) in zip(panels, hidden.items(), strict=True):
            axes.scatter(*_flattened(vectors[shown]).T, c=colours, s=6, linewidths=0)
            axes.set_title(f"{model} on {title}")
            axes.set_axis_off()
        if len(network.classes) <= _MOST_IN_LEGEND:
            marks = [Line2D([], [], marker="o", ls="", c=palette(at)) for at in range(10)]
            names = [printable(name)[:24] for name in network.classes]
            figure.legend(marks[: len(names)], names, loc="outside right center", frameon=False)
        figure.savefig(scratch, format="png", dpi=90)


def _flattened(vectors: np.ndarray) -> np.ndarray:
    tsne = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), init="random", random_state=0)
    return tsne.fit_transform(vectors)
