"""A large CSV or TSV file all at once, where it is so regular that no row needs care."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kegcl._io.reading.delimited import delimited_layout
from kegcl._io.reading.lines import format_suffix, read_line_blocks
from kegcl._io.reading.records import Columns, field_key


def plain_cells(path: Path, columns: Columns, keys: Collection[str]) -> pa.Table | None:
    """The cells that `read_table` gives under those of `keys` that the file has, or else None."""
    if format_suffix(path) not in (".csv", ".tsv", ".txt") or columns.verbatim:
        return None
    if (layout := delimited_layout(path, columns)) is None:
        return None
    names = [key if key in keys else f"-{at}" for at, key in enumerate(layout.keys)]
    wanted, mark = [key for key in names if key in keys], re.escape(layout.delimiter)
    # A quote is harmless within a cell, or around a whole one.
    cell = rf'(?:"(?:[^"]|"")*+"|(?! *")[^{mark}\r\n]*+)'
    is_regular = re.compile(rf"{cell}(?:{mark}{cell})*+[\r\n]*".encode()).fullmatch
    options = (
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(delimiter=layout.delimiter),
        csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted),
    )
    parts = []
    for number, block in read_line_blocks(path):
        lines = block[max(0, layout.start + bool(layout.header) - number) :]
        text = b"".join(lines)
        if b"\xef\xbb\xbf" in text[1:]:  # files that were joined
            return None
        if b'"' in text and not all(is_regular(line) for line in lines if b'"' in line):
            return None
        try:
            parts += [csv.read_csv(pa.py_buffer(text), *options)] if text.strip() else []
        except pa.ArrowInvalid:
            return None
    if not parts:
        return None
    cells = pa.concat_tables(parts)
    for key, heading in zip(layout.keys, layout.header, strict=False):
        if key in wanted and len(values := pc.unique(cells[key])) < 10_000:
            return None if heading in map(field_key, values.to_pylist()) else cells  # it repeats
    return cells


def map_distinct(column: pa.ChunkedArray, change: Callable[[str], str]) -> pa.ChunkedArray:
    """`change` of every text, called once for each that differs."""
    texts = pc.unique(column)
    changed = pa.array(list(map(change, texts.to_pylist())), pa.string())
    return column if changed.equals(texts) else changed.take(pc.index_in(column, texts))
