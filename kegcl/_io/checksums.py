"""JSON that carries its own checksum: the header of a stored model, and a record in the cache."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kegcl._io.cache import _writing_to_cache
from kegcl._io.files import check_format, write_json
from kegcl._runtime.messages import warn
from kegcl.errors import InputError, KegclError, first_line


@dataclass(frozen=True)
class ModelFormat:
    """A model's folder, with a JSON header that holds the checksum of every other file."""

    name: str
    version: int
    header: str
    #: What to say of a folder that has no header.
    absence: str

    def write(self, folder: Path, content: Mapping[str, Any]) -> None:
        """Call this last, so that a folder with a header is whole."""
        files = folder_checksums(folder / self.header)
        write_json(
            folder / self.header, _sealed(self.name, self.version, {**content, "files": files})
        )

    @contextmanager
    def open(self, folder: Path, *, verify: bool = False) -> Iterator[dict[str, Any]]:
        """The header. With `verify`, each file must be as it was written."""
        if not (path := folder / self.header).is_file():
            raise InputError(folder, self.absence)
        try:
            content = json.loads(path.read_bytes())
            check_format(path, content, name=self.name, version=self.version)
            if not _is_intact(content):
                problem = f"{path.name} has changed since it was written"
                raise InputError(folder, f"damaged model ({problem}); copy it again")
            if verify:
                _verify_folder(path, content["files"])
            yield content
        except (OSError, ValueError, KeyError, AttributeError, TypeError) as error:
            raise InputError(folder, f"damaged model ({path.name}: {first_line(error)})") from None


@dataclass(frozen=True)
class CacheRecord:
    """One value in a file of the cache. A fault of the cache only costs making it again."""

    name: str
    version: int
    key: str

    def write(self, path: Path, value: Any) -> None:
        try:
            with _writing_to_cache():
                write_json(path, _sealed(self.name, self.version, {self.key: value}))
        except KegclError as error:
            warn(str(error))

    def read(self, path: Path) -> list[Any]:
        """The value alone in a list, or an empty one."""
        try:
            content = json.loads(path.read_bytes())
            check_format(path, content, name=self.name, version=self.version)
            if _is_intact(content):
                return [content[self.key]]
        except OSError:
            return []
        except (ValueError, KeyError, AttributeError, InputError):
            pass
        warn(f"{path} in the cache is damaged, and is not used")
        return []


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_checksums(header: Path) -> dict[str, str]:
    """Of every other file in the folder of `header`. Hidden ones, which copies lose, aside."""
    return {name: file_sha256(path) for name, path in files_beside(header).items()}


def files_beside(header: Path) -> dict[str, Path]:
    paths = (path for path in sorted(header.parent.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(header.parent).as_posix(): path for path in paths if path != header}


def _verify_folder(header: Path, checksums: Mapping[str, str]) -> None:
    present = files_beside(header)
    for name, checksum in checksums.items():
        if name not in present or file_sha256(present[name]) != checksum:
            fault = "has changed since training" if name in present else "is missing"
            problem = f"damaged model ({name} {fault}); copy the whole folder again"
            raise InputError(header.parent, problem)


def _sealed(name: str, version: int, content: Mapping[str, Any]) -> dict[str, Any]:
    content = {"format": name, "version": version, **content}
    return content | {"checksum": _checksum(content)}


def _is_intact(content: Mapping[str, Any]) -> bool:
    """Files of version 1 have no checksum."""
    is_unsealed = content["version"] == 1 and "checksum" not in content
    return is_unsealed or content.get("checksum") == _checksum(content)


def _checksum(content: Mapping[str, Any]) -> str:
    """Of the values. Spacing and the order of keys may change."""
    values = json.loads(json.dumps({key: content[key] for key in content if key != "checksum"}))
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
