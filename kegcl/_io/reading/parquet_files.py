"""The rows of a user's Parquet file."""

import json
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kegcl._io.reading.lines import MAX_LINE_BYTES
from kegcl.errors import InputError, Place, first_line

MAX_COLUMN_CHUNK_BYTES = 1 << 30
# Few, because a value that the file stores once may fill every row.
_ROWS_A_BATCH = 64


def parquet_objects(
    path: Path, is_read: Callable[[int, str], bool]
) -> Iterator[tuple[dict[str, Any], Place]]:
    """A column that `is_read` refuses by its position and name is left packed, and empty."""
    try:
        with pq.ParquetFile(path) as file:
            empty = dict.fromkeys(file.schema_arrow.names)
            read = [name for at, name in enumerate(empty, 1) if is_read(at, name)] or [*empty][:1]
            _check_sizes(path, file.metadata, read)
            rows = count(1)
            for batch in file.iter_batches(_ROWS_A_BATCH, columns=read, use_threads=False):
                is_large = batch.nbytes > MAX_LINE_BYTES  # then each row is checked before the next
                for part in (
                    (batch[at : at + 1] for at in range(len(batch))) if is_large else [batch]
                ):
                    for fields in part.to_pylist():
                        yield empty | fields, Place(path, row=next(rows))
    except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
        raise InputError(path, f"damaged or cut-off Parquet ({first_line(error)})") from None


def hugging_face_features(path: Path) -> dict[str, Any]:
    """The types of the columns, if the `datasets` library wrote the file."""
    try:
        return dict(json.loads(pq.read_schema(path).metadata[b"huggingface"])["info"]["features"])
    except (ValueError, KeyError, TypeError):
        return {}


def _check_sizes(path: Path, metadata: pq.FileMetaData, names: list[str]) -> None:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            name, size = chunk.path_in_schema, chunk.total_uncompressed_size
            if name not in names and name.partition(".")[0] not in names:
                continue
            if size > MAX_LINE_BYTES * max(1, group.num_rows):
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                raise InputError(path, f"column {name!r:.40} has a cell over the limit of {limit}")
            if size > MAX_COLUMN_CHUNK_BYTES:
                problem = f"column {name!r:.40} is over the limit of 1 GiB in one row group"
                raise InputError(path, f"{problem}; save the file with smaller row groups")
