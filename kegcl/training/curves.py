"""Training curves, as files that `dvc plots` draws."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kegcl.artifacts import write_text


def write_curve(path: Path, points: Sequence[Mapping[str, float]]) -> None:
    rows = [list(points[0]), *([str(round(value, 5)) for value in p.values()] for p in points)]
    write_text(path, "".join(",".join(row) + "\n" for row in rows))
