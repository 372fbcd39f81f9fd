"""Rewrite the tables of docs/evidence.md from the results in metrics/studies."""

import re
from pathlib import Path

from benchmarks._study_plan import RESULTS, STUDIES
from kegcl.artifacts import write_text
from kegcl.qa.comparison import Group, compare_runs
from kegcl.qa.run_records import RunRecord, parse_run_record

PAGE = Path(__file__).parents[1] / "docs/evidence.md"
_TABLE = re.compile(r"(<!-- table of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(page: str) -> str:
    return _TABLE.sub(lambda found: found[1] + _table(found[2]) + found[3], page)


def write_tables() -> None:
    write_text(PAGE, with_tables(PAGE.read_text("utf-8")))


def _table(name: str) -> str:
    study = STUDIES[name]
    variants = dict.fromkeys([study.baseline, *(f"{name}/{each}" for each in study.variants)])
    runs = {variant: _finished(variant) for variant in variants}
    rows = [
        "| variant | what differs | seeds | dev | from the first row, with its interval | test |",
        "|---|---|---|---|---|---|",
    ]
    baseline = next(filter(None, runs.values()), [])
    for variant, own in runs.items():
        cells = _cells(own, baseline) if own else ["", "0", "not run", "", ""]
        rows.append(f"| {variant.partition('/')[2]} | {' | '.join(cells)} |")
    return "".join(f"{row}\n" for row in rows)


def _finished(variant: str) -> list[RunRecord]:
    files = sorted(RESULTS.glob(f"{variant}-seed*.json"))
    return [parse_run_record(file.read_bytes(), file.stem) for file in files]


def _cells(runs: list[RunRecord], baseline: list[RunRecord]) -> list[str]:
    dev, test = (compare_runs(baseline + runs, split=each).groups[-1] for each in ("dev", "test"))
    changes = difference = ""
    if dev.difference:
        mean, low, high = (f"{100 * each:+z.1f}" for each in dev.difference)
        changes, difference = f"`{dev.label}`", f"{mean} ({low} to {high})"
    return [changes, str(len(runs)), _accuracy(dev), difference, _accuracy(test)]


def _accuracy(group: Group) -> str:
    spread = "" if group.spread is None else f" ± {100 * group.spread:.1f}"
    return f"{100 * group.mean:.1f}{spread}"


if __name__ == "__main__":
    write_tables()
