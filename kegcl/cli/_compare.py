"""What `kegcl compare` prints."""

from textwrap import shorten
from typing import Any

from kegcl.qa._reporting.comparison import Comparison, Group


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    groups = [
        group._asdict() | {"difference": group.difference and group.difference._asdict()}
        for group in comparison.groups
    ]
    return comparison._asdict() | {"groups": groups}


def comparison_lines(comparison: Comparison, untrained: float | None = None) -> list[str]:
    groups = comparison.groups
    rows = [["", "seeds", "mean", "sd", "difference", "95% interval"], *map(_cells, groups)]
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    runs = shorten(", ".join(groups[0].runs), 100, placeholder=" …")
    lines = [
        f"Accuracy in % on {comparison.questions:,} {comparison.split} questions of "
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
