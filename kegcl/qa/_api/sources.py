"""Where a preset's sources are, for a program that has no project."""

from pathlib import Path

from kegcl import paths
from kegcl._io.cache import _writing_to_cache, cache_folder
from kegcl.errors import KegclError
from kegcl.params import Params
from kegcl.qa._reading.official_files import fetch_source, official_files

_EXAMPLES = ("data/sample", "data/astronomy", "data/empty-glossary.csv", "data/empty-corpus.txt")


def source_path(params: Params, key: str) -> Path:
    """As it is named, if it exists. Or else an official download in the cache, or our example."""
    path = Path(getattr(params.sources, key)).expanduser()
    if path.exists() and all(file.path.exists() for file in official_files(params, key)):
        return path
    if official_files(params, key, cache := cache_folder() / "sources"):
        with _writing_to_cache():
            fetch_source(params, key, cache)
        return cache / path
    if any(map(path.is_relative_to, _EXAMPLES)) and (paths._SHIPPED / path).exists():
        return paths._SHIPPED / path
    raise KegclError(f"sources.{key}: {path} does not exist")
