"""Wall time and peak memory of every stage under the current params.yaml, DVC's work included.

This reruns the stages, so it leaves the same outputs as `dvc repro --force`.
"""

import os
import time

import typer

_PREPROCESSING = [
    "read_questions",
    "read_graph",
    "read_glossary",
    "ground",
    "describe",
    "tokenize",
    "retrieve",
]


def main(train: bool = True) -> None:
    results = {stage: _run(stage) for stage in _PREPROCESSING}
    totals = {"raw files to training input": _total(results)}
    if train:
        results |= {stage: _run(stage) for stage in ("train", "evaluate")}
        totals["whole run"] = _total(results)
    for name, (seconds, gigabytes) in (results | totals).items():
        print(f"{name:<28}{seconds:8.1f} s{gigabytes:7.2f} GB")


def _run(stage: str) -> tuple[float, float]:
    start = time.perf_counter()
    command = ["dvc", "repro", "--force", "--single-item", stage]
    _, status, usage = os.wait4(os.posix_spawnp("dvc", command, os.environ), 0)
    if status:
        raise SystemExit(f"{stage} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9  # Linux counts in KiB


def _total(results: dict[str, tuple[float, float]]) -> tuple[float, float]:
    seconds, gigabytes = zip(*results.values(), strict=True)
    return sum(seconds), max(gigabytes)


if __name__ == "__main__":
    typer.run(main)
