"""What a run has done so far, and its curves as files that `dvc plots` draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kegcl._io.files import write_text


@dataclass
class History:
    """Mean training losses along the way, and dev results after each epoch."""

    #: The `step` and the mean losses since the point before, some twenty times an epoch.
    steps: list[dict[str, float]] = field(default_factory=list)
    #: The `epoch`, and each dev result as `dev_NAME`.
    epochs: list[dict[str, float]] = field(default_factory=list)
    #: The epoch that is kept, from 1.
    best_epoch: int = 0
    #: Optimiser steps taken.
    step_count: int = 0
    #: The losses of the steps since the last point of `steps`.
    recent: list[dict[str, float]] = field(default_factory=list)


def write_curve(path: Path, points: Sequence[Mapping[str, float]]) -> None:
    rows = [list(points[0]), *([str(round(value, 5)) for value in p.values()] for p in points)]
    write_text(path, "".join(",".join(row) + "\n" for row in rows))
