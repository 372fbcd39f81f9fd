"""A table of results as Parquet, JSON Lines or CSV, by the file's name."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl._io.files import write_text
from kegcl.errors import InputError

_SUFFIXES = (".csv", ".jsonl", ".parquet")
# Where a spreadsheet could start a cell that it would run as a formula. A
# signed number is only a number.
_FORMULA = re.compile(r"(?:^|(?<=[;|\t\r\n]))(?![+-]\d+(\.\d+)?(e[+-]\d+)?$)(?=[ \"]*[=+@-])")


def check_output_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(path, f"the output's name must end in one of {', '.join(_SUFFIXES)}")


def write_table(
    path: Path, kind: TableFormat, table: pa.Table, *, csv_columns: Sequence[str], csv_header: bool
) -> None:
    """CSV holds `csv_columns` alone, which must be text."""
    check_output_path(path)
    if path.suffix.lower() == ".parquet":
        kind.write(path, [table])
    elif path.suffix.lower() == ".jsonl":
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist())
        write_text(path, "".join(lines))
    else:
        rows = [list(row.values()) for row in table.select(list(csv_columns)).to_pylist()]
        write_text(path, csv_text([list(csv_columns)] * csv_header + rows))


def csv_text(rows: Sequence[Sequence[str]]) -> str:
    return "".join(",".join(map(_cell, row)) + "\n" for row in rows)


def _cell(text: str) -> str:
    """A spreadsheet may split at semicolons, tabs or bars, and so within these quotes."""
    text = _FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;|\t\r\n]', text) else text
