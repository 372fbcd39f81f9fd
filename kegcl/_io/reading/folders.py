"""The files of a source that may be several."""

import re
from collections.abc import Sequence
from pathlib import Path

from kegcl._runtime.messages import listed, note
from kegcl.errors import InputError

MAX_FILES = 10_000
_ABOUT_THE_REST = re.compile(
    r"(?i)(readme|licen[cs]e|copying|notice|sources)\b.*\.(md|txt)|licen[cs]e|readme"
)


def files_of(paths: Sequence[Path]) -> list[Path]:
    """Each file once, and a folder's by name at any depth, without hidden ones and its README."""
    found: dict[Path, Path] = {}
    for path in paths:
        for each in _within(path) if path.is_dir() else [path]:
            found.setdefault(each.resolve(), each)
    return list(found.values())


def _within(folder: Path) -> list[Path]:
    files = []
    for each in folder.rglob("*"):
        is_hidden = any(part.startswith((".", "~$")) for part in each.relative_to(folder).parts)
        if not (is_hidden or each.is_dir() or each.suffix == ".dvc"):
            files.append(each)
        if len(files) > MAX_FILES:
            raise InputError(folder, f"holds more files than the limit of {MAX_FILES:,}")
    if notes := sorted(each for each in files if _ABOUT_THE_REST.fullmatch(each.name)):
        note(f"{folder}: not read: {listed(each.name for each in notes)}")
    if not (kept := sorted({*files} - {*notes})):
        raise InputError(folder, "holds no file to read")
    return kept


def cited_name(file: Path, paths: Sequence[Path]) -> str:
    """Within the folder that was given, so that it tells nothing of where that is."""
    return next((file.relative_to(at).as_posix() for at in paths if at in file.parents), file.name)
