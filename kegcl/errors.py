"""The error that users can act on."""

from pathlib import Path


class KegclError(Exception):
    """Bad input or parameters. Stages and commands print it as one line, with no traceback."""


class InputError(KegclError):
    """A fault in a file, at a line where one can be named."""

    def __init__(self, path: Path, problem: str, *, line: int | None = None) -> None:
        super().__init__(f"{path}: {problem}" if line is None else f"{path}:{line}: {problem}")


def first_line(error: BaseException) -> str:
    """The gist of a library's error, to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
