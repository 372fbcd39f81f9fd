"""Where the time of the sample's `dvc repro` and `dvc exp run -S lambda=0.2` goes.

Each revision runs in a fresh clone, in this environment. They take turns, so that a machine whose
speed drifts treats them alike. A first run of each, which compiles, is not counted.
"""

import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

_COMMANDS = "dvc repro --force", "dvc exp run -S lambda=0.2"
_AUTHOR = {
    f"GIT_{who}_{what}": "benchmark"
    for who in ("AUTHOR", "COMMITTER")
    for what in ("NAME", "EMAIL")
}


def main(revisions: list[str], repeats: int = 3) -> None:
    """REVISIONS are git's, such as c6e7c8f HEAD."""
    times: dict[tuple[str, str], list[dict[str, float]]] = {}
    with TemporaryDirectory() as scratch:
        clones = {each: _clone(each, Path(scratch, str(at))) for at, each in enumerate(revisions)}
        for _ in range(repeats):
            for revision, clone in clones.items():
                for command in _COMMANDS:
                    times.setdefault((command, revision), []).append(_timed(command, clone))
                _forget_the_experiment(clone)
    for (command, revision), runs in sorted(times.items()):
        totals = ", ".join(f"{each['total']:.1f}" for each in runs)
        parts = (f"{part} {median(each[part] for each in runs):.1f}" for part in runs[0])
        print(f"{command} at {revision}: {totals} s. Medians: {', '.join(parts)}")


def _clone(revision: str, folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ".", folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", revision], cwd=folder, check=True)
    _timed("dvc repro --force retrieve", folder)
    _timed("python -m compileall -q kegcl", folder)
    return folder


def _forget_the_experiment(clone: Path) -> None:
    for command in ("git reset --hard", "dvc exp remove --all-commits", "rm -r .dvc/cache/runs"):
        _timed(command, clone)


def _timed(command: str, folder: Path) -> dict[str, float]:
    """Seconds in all, in each stage with DVC's work after it, and in training's steps."""
    path = os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = os.environ | _AUTHOR | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1"}
    seconds, part, lines = dict[str, float](), "start", []
    start = since = time.perf_counter()
    with subprocess.Popen(
        command.split(),
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if stage := re.match(r"Running stage '(\w+)'", line):
                seconds[part], part, since = (
                    time.perf_counter() - since,
                    stage[1],
                    time.perf_counter(),
                )
    if process.returncode:
        raise SystemExit("".join(lines))
    seconds[part], seconds["total"] = time.perf_counter() - since, time.perf_counter() - start
    seconds["optimiser steps"] = sum(map(int, re.findall(r"(\d+) s of training", "".join(lines))))
    return seconds


if __name__ == "__main__":
    typer.run(main)
