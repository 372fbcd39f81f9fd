"""What `kegcl compare` prints and writes."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Any

from kegcl import paths
from kegcl.cli._files import require_new_output
from kegcl.cli._output import show_json, show_lines
from kegcl.cli._runs import find_runs, runs_named
from kegcl.errors import KegclError
from kegcl.qa._reporting.comparison import (
    Comparison,
    Group,
    compare_runs,
    metric_name,
    untrained_similarity,
    with_names,
)
from kegcl.qa._reporting.comparison_tables import check_table_path, write_comparison
from kegcl.sift import paths as sift_paths


def show_comparison(
    names: Sequence[str],
    *,
    baseline: str | None,
    split: str,
    labels: Sequence[str],
    tables: Sequence[Path],
    plot: Path | None,
    sift: bool,
    as_json: bool,
) -> None:
    for path in tables:
        check_table_path(path)
        require_new_output(path, None, "")
    record = sift_paths._RUN_RECORD if sift else paths.RUN_RECORD
    runs, named = find_runs(names, baseline, record), {}
    for run, _, label in (each.partition("=") for each in labels):
        if not label.strip():
            raise KegclError(f"--name: write RUN=NAME, such as HEAD=KE-GCL, not {run!r}")
        if label.strip() in named:
            raise KegclError(f"--name: {label.strip()!r} is given twice")
        named[label.strip()] = runs_named(run.strip(), record)

    @cache
    def on(split: str) -> Comparison:
        return with_names(compare_runs(runs, split=split), runs, named)

    comparison, untrained, metric = (
        on(split),
        untrained_similarity(runs, split),
        metric_name(runs, split),
    )
    shared = [each for each in ("dev", "test") if all(each in run.splits for run in runs)]
    for path in tables:
        write_comparison(path, [on(each) for each in shared])
    if plot:
        from kegcl.qa._reporting.comparison_plot import draw_comparison

        draw_comparison(comparison, plot, metric)
    if as_json:
        show_json(
            comparison_json(comparison) | {"untrained_similarity": untrained, "metric": metric}
        )
    else:
        show_lines(comparison_lines(comparison, untrained, metric))


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    groups = [
        group._asdict() | {"difference": group.difference and group.difference._asdict()}
        for group in comparison.groups
    ]
    return comparison._asdict() | {"groups": groups}


def comparison_lines(
    comparison: Comparison, untrained: float | None = None, metric: str = "accuracy"
) -> list[str]:
    groups = comparison.groups
    rows = [["", "seeds", "mean", "sd", "difference", "95% interval"], *map(_cells, groups)]
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    runs = shorten(", ".join(groups[0].runs), 100, placeholder=" …")
    lines = [
        f"{metric.capitalize()} in % on {comparison.questions:,} {comparison.split} questions of "
        f"{comparison.dataset}. The baseline has {runs}.",
        "",
        *(
            "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip()
            for row in rows
        ),
    ]
    if untrained is not None:
        lines += [
            "",
            f"With no training, the choice most like the question scores {100 * untrained:.1f}.",
        ]
    if len(groups) > 1 and min(len(group.seeds) for group in groups) < 3:
        lines += ["", "With fewer than 3 seeds, an interval shows little or none of their noise."]
    return lines


def _cells(group: Group) -> list[str]:
    spread = "" if group.spread is None else f"{100 * group.spread:.1f}"
    cells = [group.label, str(len(group.seeds)), f"{100 * group.mean:.1f}", spread]
    if not group.difference:
        return [*cells, "", ""]
    mean, low, high = (f"{100 * each:+z.1f}" for each in group.difference)
    return [*cells, mean, f"{low} to {high}"]
