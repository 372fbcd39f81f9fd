"""The checkout's own imports."""

from pathlib import Path

from kegcl import _source_files

ROOT = Path(__file__).parent.parent


def direct_imports(path):
    return _source_files.direct_imports(ROOT / path)


def source_files(path):
    return set(_source_files.source_files(path, ROOT))
