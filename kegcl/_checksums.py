"""Checksums of files, and of the folder of a stored model."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kegcl.errors import InputError


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_checksums(header: Path) -> dict[str, str]:
    """Of every other file in the folder of `header`. Hidden ones, which copies lose, aside."""
    return {name: file_sha256(path) for name, path in _files(header).items()}


def verify_folder(header: Path, checksums: Mapping[str, str]) -> None:
    present = _files(header)
    for name, checksum in checksums.items():
        if name not in present or file_sha256(present[name]) != checksum:
            fault = "has changed since training" if name in present else "is missing"
            problem = f"damaged model ({name} {fault}); copy the whole folder again"
            raise InputError(header.parent, problem)


def sealed(header: Mapping[str, Any]) -> dict[str, Any]:
    """With a checksum of its own values. Spacing and the order of keys may change."""
    values = json.loads(json.dumps({key: header[key] for key in header if key != "checksum"}))
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
    return {**header, "checksum": digest}


def verify_seal(path: Path, header: Mapping[str, Any]) -> None:
    """Headers of version 1 have none."""
    if (header["version"] > 1 or "checksum" in header) and sealed(header) != header:
        problem = f"{path.name} has changed since it was written"
        raise InputError(path.parent, f"damaged model ({problem}); copy it again")


def _files(header: Path) -> dict[str, Path]:
    paths = (path for path in sorted(header.parent.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(header.parent).as_posix(): path for path in paths if path != header}
