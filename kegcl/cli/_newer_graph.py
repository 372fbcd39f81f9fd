"""Whether a project's graph has changed since its model was trained."""

import hashlib
from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from kegcl import paths
from kegcl._io.checksums import file_sha256
from kegcl.errors import KegclError
from kegcl.qa._modeling.model_header import stored_header

#: A larger source, or a folder, is judged by its size alone, so that `ask` does not wait.
_QUICK_BYTES = 50 << 20


def newer_graph(model: Path, source: Path) -> Path | None:
    """`source`, if it or what was read from it differs from the model's. None where not known."""
    with suppress(KegclError, OSError, YAMLError, KeyError, TypeError, StopIteration):
        files = stored_header(model).files
        for name in ("concepts.parquet", "edges.parquet", "details.parquet"):
            stored = paths.GRAPH / name
            if stored.exists() and files.get(f"graph/{name}") != file_sha256(stored):
                return source
        read = YAML(typ="safe").load(Path("dvc.lock"))["stages"]["read_graph"]["deps"]
        then = next(each for each in read if Path(each["path"]) == source)
        parts = (
            [each for each in source.rglob("*") if each.is_file()] if source.is_dir() else [source]
        )
        if (size := sum(each.stat().st_size for each in parts)) != then["size"]:
            return source
        if source.is_file() and size <= _QUICK_BYTES:
            digest = hashlib.md5(source.read_bytes(), usedforsecurity=False).hexdigest()
            return source if digest != then["md5"] else None
    return None
