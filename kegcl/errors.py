"""The error that users can act on."""

import re
from pathlib import Path
from typing import NamedTuple

# What a terminal would obey: control characters, and those that reverse the text after them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(line: str) -> str:
    """With control characters spelt out, so that users' text stays text in a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], line)


class KegclError(Exception):
    """Bad input or parameters. Stages and commands print it as one line, with no traceback."""

    def __str__(self) -> str:
        return printable(super().__str__())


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
        self.problem = problem


def first_line(error: BaseException) -> str:
    """The gist of a library's error, to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
