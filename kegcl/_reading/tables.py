"""The one way to read a user's table: CSV, TSV, JSON Lines, JSON or Parquet."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kegcl._reading.delimited import delimited_records
from kegcl._reading.json_files import json_document_objects, json_line_objects
from kegcl._reading.lines import WORKBOOK_SUFFIXES, format_suffix, read_lines, require_file
from kegcl._reading.records import Columns, Record, field_key, new_record
from kegcl.errors import InputError, Place, first_line

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet")

_Objects = Iterator[tuple[dict[str, Any], Place]]


def read_table(path: Path, columns: Columns) -> Iterator[Record]:
    """Every row that is not empty. A file with an unknown suffix is read as delimited text."""
    require_file(path)
    match format_suffix(path):
        case ".jsonl" | ".ndjson":
            objects = json_line_objects(path, read_lines(path))
        case ".json":
            objects = _unwrapped(json_document_objects(path), columns)
        case ".parquet":
            objects = _parquet_objects(path)
        case suffix if suffix in WORKBOOK_SUFFIXES:
            raise InputError(path, "workbooks are not read; save the sheet as CSV in UTF-8")
        case _:
            yield from delimited_records(path, columns)
            return
    for fields, place in objects:
        if any(value not in (None, "") for value in fields.values()):
            record = new_record(fields, place)
            for column in set(columns.required) - columns.among(record.fields):
                found = ", ".join(repr(name[:20]) for name in islice(fields, 12))
                raise record.error(f"no field {columns.describe(column)}; found {found}")
            yield record


def _parquet_objects(path: Path) -> _Objects:
    try:
        with pq.ParquetFile(path) as file:
            rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(4096))
            for row, fields in enumerate(rows, 1):
                yield fields, Place(path, row=row)
    except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
        raise InputError(path, f"damaged or cut-off Parquet ({first_line(error)})") from None


def _unwrapped(objects: _Objects, columns: Columns) -> _Objects:
    """A document that is one object may hold the table within it."""
    first = list(islice(objects, 2))
    rows = _rows_within(first[0][0], columns) if len(first) == 1 else None
    if rows is None:
        yield from chain(first, objects)
    else:
        yield from ((fields, Place(first[0][1].path, row=n)) for n, fields in enumerate(rows, 1))


def _rows_within(document: dict[str, Any], columns: Columns) -> list[dict[str, Any]] | None:
    values = list(document.values())
    if not columns.among(map(field_key, document)) >= {*columns.required}:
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
