"""The error that users can act on."""

from pathlib import Path
from typing import NamedTuple


class KegclError(Exception):
    """Bad input or parameters. Stages and commands print it as one line, with no traceback."""


class Place(NamedTuple):
    """Where a record stands: its line, or its row where a file has no line for each record."""

    path: Path
    line: int | None = None
    row: int | None = None

    def __str__(self) -> str:
        line = "" if self.line is None else f":{self.line}"
        return f"{self.path}{line}" + ("" if self.row is None else f" (row {self.row})")


class InputError(KegclError):
    """A fault in a file, at a line where one can be named."""

    def __init__(self, where: Path | Place, problem: str, *, line: int | None = None) -> None:
        super().__init__(f"{where if isinstance(where, Place) else Place(where, line)}: {problem}")


def first_line(error: BaseException) -> str:
    """The gist of a library's error, to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
