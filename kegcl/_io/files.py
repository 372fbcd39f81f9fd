"""Writing files and folders atomically, and checking the format that a header names."""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kegcl.errors import InputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def tensors_path(path: Path) -> Iterator[Path]:
    """`atomic_path` for safetensors, which alone would make a file that only its owner can read."""
    with atomic_path(path) as scratch:
        scratch.touch()
        usual = scratch.stat().st_mode
        yield scratch
        scratch.chmod(usual)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Mapping[str, Any] | list[Any]) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def make_ignored_folder(folder: Path) -> None:
    """For an output that DVC does not cache, and that `dvc exp run` would otherwise commit."""
    if not (folder / ".gitignore").exists():
        write_text(folder / ".gitignore", "*\n!.gitignore\n")


def check_format(path: Path, header: Mapping[str, Any], *, name: str, version: int) -> None:
    """Refuse a file of another kind, or one that a later release wrote."""
    if header.get("format") != name or not isinstance(header.get("version"), int):
        raise InputError(path, f"not a kegcl {name} file")
    if header["version"] > version:
        problem = f"{name} format {header['version']} is newer than this kegcl's {version}"
        raise InputError(path, f"{problem}; upgrade kegcl")


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty scratch folder that replaces `folder` only if the block finishes."""
    folder = folder.resolve()
    if Path.cwd().is_relative_to(folder):
        raise InputError(
            folder, "is the working folder, which cannot be replaced; name one within it"
        )
    scratch, old = (folder.with_name(f".{folder.name}.{each}") for each in ("partial", "replaced"))
    for leftover in (scratch, old):
        shutil.rmtree(leftover, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if folder.exists():
            folder.rename(old)
        scratch.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def require_only(folder: Path, replaceable: Collection[str]) -> None:
    """Refuse to replace a folder that holds any file but these."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file; name a folder")
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name not in replaceable and (path.is_symlink() or not path.is_dir()):
            raise InputError(folder, f"holds {name}, which would be lost; name another folder")


def copy_files(source: Path, names: Iterable[str], target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def write_metrics(path: Path, metrics: Mapping[str, Any]) -> None:
    write_json(path, _rounded(metrics))


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, 5) if isinstance(value, float) else value
