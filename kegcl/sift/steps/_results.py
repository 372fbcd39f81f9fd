"""What the steps write to metrics/sift."""

from collections.abc import Mapping
from typing import Any

from kegcl._io.files import write_metrics, write_text
from kegcl.sift import paths


def write_results(name: str, metrics: Mapping[str, Any], table: str | None = None) -> None:
    write_metrics(paths.METRICS / f"{name}.json", metrics)
    if table is not None:
        write_text(paths.METRICS / f"{name}.md", table)
