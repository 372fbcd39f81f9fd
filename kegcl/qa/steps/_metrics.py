"""What the steps write to metrics/."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kegcl import paths
from kegcl._io.files import write_metrics
from kegcl.params import ModelParams


def write_step_metrics(
    project: Path, name: str, params: ModelParams, metrics: Mapping[str, Any]
) -> None:
    write_metrics(project / paths.METRICS / f"{name}.json", {"dataset": params.dataset, **metrics})
