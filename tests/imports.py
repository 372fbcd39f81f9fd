"""The checkout's own imports."""

from pathlib import Path

from kegcl._runtime import source_files as tracking

ROOT = Path(__file__).parent.parent


def direct_imports(path):
    return tracking.direct_imports(ROOT / path)


def source_files(path):
    return set(tracking.source_files(path, ROOT))
