"""Where kegcl keeps what DVC does not."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kegcl.errors import KegclError


def cache_folder() -> Path:
    """`$KEGCL_CACHE`, or `~/.cache/kegcl`. Anything in it can be made again."""
    return Path(os.environ.get("KEGCL_CACHE") or "~/.cache/kegcl").expanduser()


@contextmanager
def _writing_to_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"cannot write to the cache in {cache_folder()} ({error.strerror or error})"
        raise KegclError(f"{problem}; set KEGCL_CACHE to a folder with room") from None
