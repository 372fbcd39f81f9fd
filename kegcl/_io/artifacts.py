"""Parquet and safetensors files with a header that names their format and version."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open

from kegcl._io.files import (
    atomic_path,
    check_format,
)
from kegcl.errors import InputError, first_line

_HEADER_KEY = b"kegcl"


@contextmanager
def open_tensors(
    path: Path, framework: str, *, name: str, version: int
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """A safetensors file of this format, and its header."""
    try:
        with safe_open(path, framework) as file:
            header = json.loads((file.metadata() or {}).get("kegcl", "{}"))
            check_format(path, header, name=name, version=version)
            yield file, header
    except FileNotFoundError:
        raise InputError(path, "no such file; `dvc repro` makes it") from None
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(path, f"damaged ({first_line(error)})") from None


@dataclass(frozen=True)
class TableFormat:
    """A Parquet file with a declared schema and a JSON header that names format and version."""

    name: str
    version: int
    schema: pa.Schema

    def table(self, columns: Mapping[str, Any]) -> pa.Table:
        return pa.table(dict(columns), schema=self.schema)

    def from_rows(self, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
        return pa.Table.from_pylist(list(rows), schema=self.schema)

    def write(self, path: Path, tables: Iterable[pa.Table], **attributes: Any) -> None:
        """Stream `tables` into one file. `attributes` join the header."""
        header = {"format": self.name, "version": self.version, **attributes}
        schema = self.schema.with_metadata({_HEADER_KEY: json.dumps(header)})
        with (
            atomic_path(path) as scratch,
            pq.ParquetWriter(scratch, schema, compression="zstd") as writer,
        ):
            for table in tables:
                writer.write_table(table)

    def read(self, path: Path) -> tuple[pa.Table, dict[str, Any]]:
        """The table and its header."""
        with self.open(path) as (file, header):
            return file.read(), header

    @contextmanager
    def open(self, path: Path) -> Iterator[tuple[pq.ParquetFile, dict[str, Any]]]:
        """The file, to read in pieces, and its header."""
        try:
            with pq.ParquetFile(path) as file:
                header = json.loads((file.schema_arrow.metadata or {}).get(_HEADER_KEY, "{}"))
                check_format(path, header, name=self.name, version=self.version)
                yield file, header
        except FileNotFoundError:
            raise InputError(path, "no such file; `dvc repro` makes it") from None
        except (OSError, pa.ArrowInvalid) as error:
            raise InputError(path, f"damaged ({first_line(error)})") from None
