"""The wall time and peak memory of whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kegcl.presets import preset_text


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def run(*command: str, folder: Path = Path()) -> Cost:
    """Peak memory is that of the largest process, its mapped files included."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)  # Linux counts in KiB


def run_module(name: str, folder: Path) -> Cost:
    return run(sys.executable, "-m", name, folder=folder)


def total(costs: Iterable[Cost]) -> Cost:
    seconds, gigabytes = zip(*costs, strict=True)
    return Cost(sum(seconds), max(gigabytes))


def new_project(folder: Path, changes: Mapping[str, Any]) -> Path:
    """A folder where stages can run, under the csqa-cpu preset with `changes`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "params.yaml").write_text(preset_text("csqa-cpu", changes))
    return folder
