"""Rewrite the tables of docs/evidence.md and docs/reader.md from the results in metrics/."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import forms, other_sets, readers
from benchmarks._study_plan import RESULTS, STUDIES
from benchmarks._study_tools import mean_and_spread, with_interval, with_tables
from kegcl._io.files import write_text
from kegcl._io.markdown import markdown_table
from kegcl.qa._modeling.run_records import RunRecord, parse_run_record
from kegcl.qa._reporting.comparison import compare_runs

PAGE = Path(__file__).parents[1] / "docs/evidence.md"
PAGES = (PAGE, PAGE.with_name("reader.md"))


def current_page(page: Path = PAGE) -> str:
    own: dict[str, Callable[[], str]] = {
        "genres": _genres,
        "explored": forms.explored,
        "confirmed": forms.confirmed,
        "other_sets": other_sets.gains,
        "reader_dev": partial(readers.scores, "dev"),
        "reader_test": partial(readers.scores, "test"),
    }
    return with_tables(page, lambda name: own[name]() if name in own else _table(name))


def write_tables() -> None:
    for page in PAGES:
        write_text(page, current_page(page))


def _table(name: str) -> str:
    study = STUDIES[name]
    variants = dict.fromkeys([study.baseline, *(f"{name}/{each}" for each in study.variants)])
    runs = {variant: _finished(variant) for variant in variants}
    baseline = next(filter(None, runs.values()), [])
    return markdown_table(
        [
            "variant",
            "what differs",
            "seeds",
            "dev",
            "from the first row, with its interval",
            "test",
        ],
        ([variant.partition("/")[2], *_cells(own, baseline)] for variant, own in runs.items()),
    )


def _finished(variant: str) -> list[RunRecord]:
    files = sorted(RESULTS.glob(f"{variant}-seed*.json"))
    return [parse_run_record(file.read_bytes(), file.stem) for file in files]


def _cells(runs: list[RunRecord], baseline: list[RunRecord]) -> list[str]:
    if not runs:
        return ["", "0", "not run", "", ""]
    dev = compare_runs(baseline + runs).groups[-1]
    (test,) = compare_runs(runs, split="test").groups
    changes = f"`{dev.label}`" if dev.changes else ""
    difference = with_interval(dev.difference) if dev.difference else ""
    on_dev, on_test = (mean_and_spread(each.mean, each.spread) for each in (dev, test))
    return [changes, str(len(runs)), on_dev, difference, on_test]


def _genres() -> str:
    results = json.loads((RESULTS / "genres.json").read_bytes())
    rows = (
        [f"`{layer}`", *(mean_and_spread(each["mean"], each["std"]) for each in splits.values())]
        for layer, splits in results.items()
    )
    return markdown_table(["layer", "dev", "test"], rows)


if __name__ == "__main__":
    write_tables()
