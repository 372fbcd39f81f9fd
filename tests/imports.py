"""The checkout's own imports."""

from pathlib import Path

from kegcl._project import imports

ROOT = Path(__file__).parent.parent


def direct_imports(path):
    return imports.direct_imports(ROOT / path)


def source_files(path):
    return set(imports.source_files(path, ROOT))
