"""Where kegcl keeps what DVC does not."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """`$KEGCL_CACHE`, or `~/.cache/kegcl`. Anything in it can be made again."""
    return Path(os.environ.get("KEGCL_CACHE") or "~/.cache/kegcl").expanduser()
