"""What kegcl has to say. It goes to the `kegcl` logger, which commands and stages show."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from kegcl.errors import printable

_logger = logging.getLogger("kegcl")


def inform(text: str) -> None:
    """Of the work's progress."""
    _log(logging.INFO, text)


def note(text: str) -> None:
    """Of input that was left out, or read in one of two ways."""
    _log(logging.WARNING, text, "note: ")


def warn(text: str) -> None:
    _log(logging.WARNING, text, "warning: ")


def listed(names: Iterable[object], *, most: int = 5) -> str:
    """The first few in quotes, and how many more there are."""
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))


def progress(
    items: Iterable[Any] | None = None,
    *,
    label: str,
    unit: str,
    total: int | None = None,
    initial: int = 0,
    scaled: bool = False,
) -> tqdm:
    """A bar on standard error, where messages are shown and the work lasts over a second."""
    interval = 0.2 if are_shown() and sys.stderr.isatty() else 30.0
    return tqdm(
        items,
        desc=label,
        unit=unit if scaled else f" {unit}",
        total=total,
        initial=initial,
        unit_scale=scaled,
        delay=1.0,
        disable=not are_shown() or _rank("LOCAL_RANK") > 0,  # one bar for a machine's processes
        mininterval=interval,
        maxinterval=2 * interval,
    )


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(getattr(record, "prefix", "") + record.getMessage(), file=sys.stderr)


_terminal = _Terminal()


def show_messages() -> None:
    """Print them, and progress bars, on standard error from now on."""
    _logger.addHandler(_terminal)
    _logger.setLevel(logging.INFO)
    _logger.propagate = False


def are_shown() -> bool:
    return _terminal in _logger.handlers


@contextmanager
def shown_messages() -> Iterator[None]:
    handlers, level, propagates = [*_logger.handlers], _logger.level, _logger.propagate
    show_messages()
    try:
        yield
    finally:
        _logger.handlers, _logger.propagate = handlers, propagates
        _logger.setLevel(level)


@contextmanager
def withheld_messages() -> Iterator[None]:
    """For reading a file that kegcl has just written, which the user cannot mend."""
    before, _logger.disabled = _logger.disabled, True
    try:
        yield
    finally:
        _logger.disabled = before


def _log(level: int, text: str, prefix: str = "") -> None:
    if not _rank("RANK"):  # once for all the processes of a run
        _logger.log(level, "%s", printable(text), extra={"prefix": prefix})


def _rank(variable: str) -> int:
    """0 outside torchrun, since schedulers set some of its variables for their own ends."""
    is_started = all(map(os.environ.get, ("RANK", "LOCAL_RANK", "MASTER_ADDR")))
    return int(os.environ[variable]) if is_started else 0
