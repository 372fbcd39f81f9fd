"""The one way to read a user's table: CSV, TSV, JSON Lines, JSON, Parquet or Excel."""

import reprlib
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kegcl._io.reading.delimited import delimited_records
from kegcl._io.reading.json_files import json_document_values, json_line_values
from kegcl._io.reading.layout import Row, find_layout
from kegcl._io.reading.lines import (
    MAX_LINE_BYTES,
    MAX_TITLE_LINES,
    WORKBOOK_SUFFIXES,
    format_suffix,
    read_lines,
    require_file,
)
from kegcl._io.reading.parquet_files import hugging_face_features, parquet_objects
from kegcl._io.reading.records import Columns, Record, field_key
from kegcl._io.reading.workbooks import workbook_rows
from kegcl.errors import InputError, Place

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet")
#: In a folder, these are often notes or a copy of a table, so they give way to the above.
LESSER_SUFFIXES = (".txt", *WORKBOOK_SUFFIXES)

_Objects = Iterator[tuple[Any, Place]]


def read_table(path: Path, columns: Columns) -> Iterator[Record]:
    """Every row that is not empty. A file with an unknown suffix is read as delimited text."""
    require_file(path)
    match format_suffix(path):
        case ".jsonl" | ".ndjson":
            return _json_records(path, json_line_values(path, read_lines(path)), columns)
        case ".json":
            return _json_records(path, _unwrapped(json_document_values(path), columns), columns)
        case ".parquet":
            objects = parquet_objects(
                path, lambda at, name: at in columns.positions or columns.is_read(field_key(name))
            )
            return _object_records(objects, columns)
        case ".xlsx":
            return _grid_records(path, workbook_rows(path), columns, padded=True)
        case suffix if suffix in WORKBOOK_SUFFIXES:
            raise InputError(path, f"{suffix} is not read; save the sheet as .xlsx or as CSV")
        case ".zip" | ".tar" | ".tgz":
            raise InputError(path, "is an archive; unpack it, and name the folder or a file in it")
    return delimited_records(path, columns)


def read_rows(rows: Any, name: Path, columns: Columns) -> Iterator[Record]:
    """As `read_table`, for a DataFrame, an Arrow table, or anything that yields rows."""
    if hasattr(rows, "with_format"):  # a Hugging Face data set
        rows = rows.with_format(None)
    if hasattr(rows, "itertuples"):  # an index counts as a column if it has a name
        frame = rows.reset_index(drop=not any(rows.index.names))
        columns.keys(map(str, frame.columns), Place(name))  # which refuses a repeated name
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        rows = (dict(zip(map(str, frame.columns), row, strict=True)) for row in cells)
    elif hasattr(rows, "to_pylist"):
        rows = rows.to_pylist()
    values = ((_plain(row), Place(name, row=at)) for at, row in enumerate(rows, 1))
    return _json_records(name, values, columns)


def class_names(source: Any) -> dict[str, list[str]]:
    """What the numbers of each ClassLabel column stand for, in a Dataset or its Parquet file."""
    if isinstance(source, Path):
        features = hugging_face_features(source) if format_suffix(source) == ".parquet" else {}
    else:
        features = (
            source.features.to_dict() if hasattr(source, "with_format") and source.features else {}
        )
    return {
        field_key(column): [*map(str, kind["names"])]
        for column, kind in features.items()
        if isinstance(kind, dict) and kind.get("_type") == "ClassLabel" and kind.get("names")
    }


def _plain(value: Any, depth: int = 5) -> Any:
    """As JSON would hold it, to the depth that any reader looks."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if depth and isinstance(value, Mapping):
        return {str(key): _plain(each, depth - 1) for key, each in value.items()}
    if depth and isinstance(value, list | tuple):
        return [_plain(each, depth - 1) for each in value]
    return value


def _json_records(path: Path, values: _Objects, columns: Columns) -> Iterator[Record]:
    first = list(islice(values, 1))
    if first and isinstance(first[0][0], list):
        yield from _grid_records(path, _array_rows(chain(first, values)), columns, padded=False)
    else:
        yield from _object_records(chain(first, values), columns)


def _object_records(objects: _Objects, columns: Columns) -> Iterator[Record]:
    for fields, place in objects:
        if not isinstance(fields, dict):
            raise InputError(place, f"expected a JSON object, got {reprlib.repr(fields):.40}")
        record = columns.record(fields, place)
        named = columns.among(record.fields)
        missing = [column for column in columns.required if column not in named]
        is_empty = all(value in (None, "") for value in fields.values())
        # All rows of a Parquet file have its columns, of which those that are not read are empty.
        if missing and (not is_empty or place.line is None):
            raise record.error(f"no field {columns.describe(missing[0])}; {columns.found(fields)}")
        if not is_empty:
            yield record


def _array_rows(arrays: _Objects) -> Iterator[Row]:
    """Numbered by their lines, or by their places in an array that is all on one line."""
    for cells, place in arrays:
        if not isinstance(cells, list):
            raise InputError(place, f"expected a JSON array, got {reprlib.repr(cells):.40}")
        texts = [Record({}, place).text(each, "a cell", limit=MAX_LINE_BYTES) for each in cells]
        if any(texts):
            yield place.row or place.line or 1, [each or "" for each in texts]


def _grid_records(
    path: Path, rows: Iterator[Row], columns: Columns, *, padded: bool
) -> Iterator[Record]:
    """With `padded`, a short row's last cells are empty, and not missing."""
    if not (top := list(islice(rows, MAX_TITLE_LINES + 1))):
        return
    width = max(len(cells) for _, cells in top) * padded
    layout = find_layout(path, {"": [(at, _padded(cells, width)) for at, cells in top]}, columns)
    width = len(layout.keys) * padded
    below = ((at, _padded(cells, width)) for at, cells in chain(top, rows) if at >= layout.start)
    if padded and layout.header:  # cells cannot shift in a sheet, so any further right are notes
        below = ((at, cells[:width]) for at, cells in below if any(cells[:width]))
    yield from layout.records(path, below, columns)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _unwrapped(objects: _Objects, columns: Columns) -> _Objects:
    """A document that is one object may hold the table within it."""
    first = list(islice(objects, 2))
    is_alone = len(first) == 1 and isinstance(first[0][0], dict)
    rows = _rows_within(first[0][0], columns) if is_alone else None
    if rows is None:
        yield from chain(first, objects)
    else:
        yield from ((fields, Place(first[0][1].path, row=n)) for n, fields in enumerate(rows, 1))


def _rows_within(document: dict[str, Any], columns: Columns) -> list[dict[str, Any]] | None:
    values = list(document.values())
    if not columns.among(columns.with_positions([*map(field_key, document)])) >= {
        *columns.required
    }:
        # {"data": [row, ...]}
        tables = [each for each in values if isinstance(each, list) and _all(each, dict)]
        return tables[0] if len(tables) == 1 else None
    # By column, as pandas ({"id": {"0": ...}}) and Hugging Face ({"id": [...]}) give a table.
    if _all(values, dict) and all(each.keys() == values[0].keys() for each in values):
        values = [[each[index] for index in values[0]] for each in values]
    if _all(values, list) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return None


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)
