"""Telling the user what was left out or looks wrong, on standard error."""

import os
import sys
from collections.abc import Iterable

from kegcl.errors import printable


def note(text: str) -> None:
    _say(f"note: {text}")


def warn(text: str) -> None:
    _say(f"warning: {text}")


def listed(names: Iterable[object], *, most: int = 5) -> str:
    """The first few in quotes, and how many more there are."""
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))


def _say(line: str) -> None:
    if os.environ.get("RANK", "0") == "0":  # once for all the processes of a run
        print(printable(line), file=sys.stderr)
