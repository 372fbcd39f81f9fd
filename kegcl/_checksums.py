"""Checksums of files, and of the folder of a stored model."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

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


def _files(header: Path) -> dict[str, Path]:
    paths = (path for path in sorted(header.parent.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(header.parent).as_posix(): path for path in paths if path != header}
