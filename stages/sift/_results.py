"""What the stages write to metrics/sift."""

from collections.abc import Mapping
from typing import Any

from kegcl.artifacts import write_json, write_text
from kegcl.sift import paths
from stages._stage import rounded


def write_results(name: str, metrics: Mapping[str, Any], table: str | None = None) -> None:
    write_json(paths.METRICS / f"{name}.json", rounded(metrics))
    if table is not None:
        write_text(paths.METRICS / f"{name}.md", table)
