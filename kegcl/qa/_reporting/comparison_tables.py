"""A comparison as a table for a paper, with its splits side by side: Markdown, LaTeX or CSV."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kegcl._io.files import write_text
from kegcl._io.markdown import markdown_table, markdown_text, points
from kegcl._io.table_files import csv_text
from kegcl.errors import InputError, printable
from kegcl.qa._reporting.comparison import Comparison, Group

_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    # At the start of a row, LaTeX takes these as part of the line break before it.
    | {mark: "{" + mark + "}" for mark in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "…": r"\ldots{}"}
)


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(path, f"the table's name must end in one of {', '.join(_WRITERS)}")


def write_comparison(path: Path, splits: Sequence[Comparison]) -> None:
    """`splits` are comparisons of the same runs."""
    write_text(path, _WRITERS[path.suffix.lower()](splits))


def _markdown(splits: Sequence[Comparison]) -> str:
    rows = ([markdown_text(label), *cells] for label, *cells in _rows(splits))
    return markdown_table(_header(splits), rows)


def _latex(splits: Sequence[Comparison]) -> str:
    def line(label: str, *cells: str) -> str:
        figures = [f"${cell.replace('±', chr(92) + 'pm')}$" if cell else "" for cell in cells]
        return " & ".join([label.translate(_LATEX), *figures]).replace(" (", r"\ (") + r" \\"

    header = _header(splits)
    lines = [
        r"% It needs \usepackage{booktabs}.",
        r"\begin{tabular}{l" + "r" * (len(header) - 1) + "}",
        r"\toprule",
        " & ".join(each.translate(_LATEX) for each in header) + r" \\",
        r"\midrule",
        *(line(*row) for row in _rows(splits)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "".join(f"{each}\n" for each in lines)


def _csv(splits: Sequence[Comparison]) -> str:
    def figures(group: Group) -> list[str]:
        values = [group.mean, group.spread, *(group.difference or [None] * 3)]
        return ["" if each is None else f"{100 * each:z.2f}" for each in values]

    names = ("mean", "sd", "difference", "low", "high")
    header = ["name", "seeds", *(f"{each.split}_{name}" for each in splits for name in names)]
    rows = [[*start, *(x for each in own for x in figures(each))] for start, own in _groups(splits)]
    return csv_text([header, *rows])


def _header(splits: Sequence[Comparison]) -> list[str]:
    pairs = ((each.split, "difference (95% interval)") for each in splits)
    return [splits[0].dataset, "seeds", *(name for pair in pairs for name in pair)]


def _rows(splits: Sequence[Comparison]) -> Iterator[list[str]]:
    for cells, groups in _groups(splits):
        for each in groups:
            cells.append(
                points(each.mean) + ("" if each.spread is None else f" ± {points(each.spread)}")
            )
            signed = [f"{100 * value:+z.1f}" for value in each.difference or ()]
            cells.append("{} ({}, {})".format(*signed) if signed else "")
        yield cells


def _groups(splits: Sequence[Comparison]) -> Iterator[tuple[list[str], Sequence[Group]]]:
    """Each row's first cells, and its group in each split."""
    for groups in zip(*(each.groups for each in splits), strict=True):
        yield [printable(" ".join(groups[0].label.split())), str(len(groups[0].seeds))], groups


_WRITERS = {".md": _markdown, ".tex": _latex, ".csv": _csv}
