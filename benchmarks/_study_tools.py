"""What the long studies share: a queue of runs, and tables kept up to date in a page."""

import platform
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from kegcl._io.cache import cache_folder

Data = Annotated[Path, typer.Argument(help="The folder of real data.")]
Folder = Annotated[Path, typer.Argument(help="Where the runs work.")]
Only = Annotated[
    list[str] | None, typer.Option(help="Patterns such as '*/lm*-seed0', taken in order.")
]

_TABLE = re.compile(r"(<!-- table of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def claimed(names: Sequence[str], patterns: Sequence[str] | None) -> Iterator[str]:
    """Each run that a pattern matches and no other process has. It is held until the next."""
    for pattern in patterns or ["*"]:
        if not (matching := [name for name in names if fnmatch(name, pattern)]):
            raise SystemExit(f"no run matches {pattern}; their names are like {names[0]}")
        for name in matching:
            lock = FileLock(cache_folder() / "studies" / f"{name}.lock", blocking=False)
            with suppress(Timeout), lock:
                yield name


def hardware() -> str:
    import torch

    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} thread(s)"


def with_tables(page: Path, table: Callable[[str], str]) -> str:
    """The page's text, with `table(NAME)` after each <!-- table of NAME -->."""
    return _TABLE.sub(lambda found: found[1] + table(found[2]) + found[3], page.read_text("utf-8"))


def mean_and_spread(mean: float, spread: float | None) -> str:
    return f"{100 * mean:.1f}" + ("" if spread is None else f" ± {100 * spread:.1f}")


def with_interval(difference: Sequence[float]) -> str:
    mean, low, high = (f"{100 * each:+z.1f}" for each in difference)
    return f"{mean} ({low} to {high})"
