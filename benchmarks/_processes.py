"""The wall time and peak memory of whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from kegcl.presets import preset_text

# A child's peak starts at its parent's, so a small process has to stand in between.
_WATCHER = """
import pathlib, resource, subprocess, sys
failed = subprocess.call(sys.argv[2:])
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(bool(failed))
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def run(*command: str, folder: Path = Path()) -> Cost:
    """Peak memory is that of the largest process, its mapped files included."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    start = time.perf_counter()
    with NamedTemporaryFile() as peak:
        watched = [sys.executable, "-c", _WATCHER, peak.name, *command]
        if subprocess.call(watched, cwd=folder, env=environment):
            raise SystemExit(f"{' '.join(command)} failed")
        return Cost(time.perf_counter() - start, int(peak.read()) * 1024 / 1e9)  # Linux counts KiB


def run_module(name: str, folder: Path) -> Cost:
    return run(sys.executable, "-m", name, folder=folder)


def total(costs: Iterable[Cost]) -> Cost:
    seconds, gigabytes = zip(*costs, strict=True)
    return Cost(sum(seconds), max(gigabytes))


def new_project(folder: Path, changes: Mapping[str, Any]) -> Path:
    """A folder where stages can run, under the csqa-mini preset with `changes`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "params.yaml").write_text(preset_text("csqa-mini", changes))
    return folder
