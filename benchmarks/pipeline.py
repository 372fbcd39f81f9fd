"""Wall time and peak memory of every stage under the current params.yaml, DVC's work included.

This reruns the stages, so it leaves the same outputs as `dvc repro --force`.
"""

import typer

from benchmarks._processes import Cost, run, total

PREPROCESSING = [
    "download",
    "read_questions",
    "read_graph",
    "read_glossary",
    "read_corpus",
    "ground",
    "describe",
    "retrieve",
    "search",
    "tokenize",
    "encode",
]


def main(train: bool = True, by_stage: bool = True) -> None:
    """Without BY_STAGE, preprocessing is one `dvc repro`, so that DVC starts only once."""
    if by_stage:
        costs = {stage: _reproduce(stage) for stage in PREPROCESSING}
    else:
        costs = {"preprocessing": run("dvc", "repro", "--force", PREPROCESSING[-1])}
    totals = {"raw files to training input": total(costs.values())}
    if train:
        costs |= {stage: _reproduce(stage) for stage in ("train", "evaluate")}
        totals["whole run"] = total(costs.values())
    for name, cost in (costs | totals).items():
        print(f"{name:<30}{cost}")


def _reproduce(stage: str) -> Cost:
    return run("dvc", "repro", "--force", "--single-item", stage)


if __name__ == "__main__":
    typer.run(main)
