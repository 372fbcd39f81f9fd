"""Numbered lines of UTF-8 files, compressed or not."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from kegcl.errors import InputError, first_line


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(path, "is a folder, not a file" if path.is_dir() else "no such file")


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, without its line ending, with its number."""
    require_file(path)
    number = 0
    try:
        with io.BufferedReader(pa.input_stream(path), 1 << 16) as stream:
            for number, raw in enumerate(chain.from_iterable(map(bytes.splitlines, stream)), 1):
                line = raw.decode("utf-8-sig")
                if line.strip():
                    yield number, line
    except UnicodeDecodeError:
        raise InputError(path, "not UTF-8 text; save the file as UTF-8", line=number) from None
    except OSError as error:
        problem = f"damaged or cut off at or after this line ({first_line(error)})"
        raise InputError(path, problem, line=number + 1) from None


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the object on each line, with the line's number."""
    for number, line in read_lines(path):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            problem = f"expected one whole JSON object a line ({error.msg}, column {error.colno})"
            raise InputError(path, problem, line=number) from None
        if not isinstance(record, dict):
            raise InputError(path, "expected one JSON object a line", line=number)
        yield number, record
