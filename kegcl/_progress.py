"""Progress bars that stay readable in a log file."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    items: Iterable[Any] | None = None,
    *,
    label: str,
    unit: str,
    total: int | None = None,
    initial: int = 0,
    scaled: bool = False,
) -> tqdm:
    """A bar on standard error, shown only for work that lasts more than a second."""
    interval = 0.2 if sys.stderr.isatty() else 30.0
    return tqdm(
        items,
        desc=label,
        unit=unit if scaled else f" {unit}",
        total=total,
        initial=initial,
        unit_scale=scaled,
        delay=1.0,
        disable=os.environ.get("LOCAL_RANK", "0") != "0",  # one bar for a machine's processes
        mininterval=interval,
        maxinterval=2 * interval,
    )
