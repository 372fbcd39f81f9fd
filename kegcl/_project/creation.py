"""`kegcl init`. Each function returns the lines that tell the user what it did."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAMLError

from kegcl._io.files import atomic_path, check_format, write_json
from kegcl._project import template
from kegcl._project.first_locks import write_first_lock
from kegcl._project.params_files import add_missing_keys
from kegcl._project.sift_model import put_under_dvc
from kegcl.errors import InputError, KegclError, first_line
from kegcl.fingerprints import FINGERPRINTS, write_fingerprints

#: The checksum of each pipeline file as kegcl wrote it, which tells an edited one from an old one.
_MANIFEST, _FORMAT, _VERSION = ".kegcl/project.json", "project", 1
_STAND_IN_AUTHOR = ["-c", "user.name=kegcl init", "-c", "user.email="]


def create_project(folder: Path) -> list[str]:
    if not shutil.which("git"):
        raise KegclError("git is not installed, and DVC needs it")
    if (folder / _MANIFEST).exists():
        raise InputError(folder, "is a kegcl project already; --upgrade updates its pipeline")
    pipeline, optional = template.pipeline_files(), template.optional_files()
    needed = pipeline | template.starting_files()
    _refuse_to_overwrite(folder, needed, optional)

    kept = [name for name in optional if os.path.lexists(folder / name)]
    new = {name: content for name, content in (needed | optional).items() if name not in kept}
    for name, content in new.items():
        _write(folder / name, content)
    write_fingerprints(folder)
    for lock in template.FIRST_LOCKS:
        write_first_lock(folder, lock)
    _write_manifest(folder, pipeline)
    return [
        f"Made a project in {folder}.",
        *([f"Kept your own {', '.join(kept)}."] if kept else []),
        *_commit(folder, [*new, *template.FIRST_LOCKS, _MANIFEST, FINGERPRINTS.as_posix()]),
        f"Next: cd {shlex.quote(str(folder))} && dvc repro",
    ]


def upgrade_project(folder: Path) -> list[str]:
    written, pipeline, lines = _read_manifest(folder), template.pipeline_files(), []
    for name, content in pipeline.items():
        present = _checksum_at(folder / name)
        if _checksum(content) in (present, written.get(name)):
            continue
        if present in (None, written.get(name)):
            _write(folder / name, content)
            lines.append(f"Updated {name}.")
            continue
        beside = f"{name}.new"
        while _checksum_at(folder / beside) not in (None, _checksum(content)):
            beside += ".new"
        _write(folder / beside, content)
        lines.append(f"Kept your {name}. Merge {beside} into it.")
    if unused := [name for name in written.keys() - pipeline.keys() if (folder / name).exists()]:
        lines.append(f"kegcl's stages no longer use {', '.join(sorted(unused))}. Yours still may.")
    if "Updated dvc.yaml." in lines:
        lines.append("Run `dvc repro` before `dvc checkout` or `dvc pull`, to record new outputs.")
    for lock in (each for each in template.FIRST_LOCKS if not (folder / each).exists()):
        # An edited pipeline may be of another form, and then goes without.
        with suppress(OSError, YAMLError, LookupError, TypeError, ValueError, AttributeError):
            write_first_lock(folder, lock)
    lines += put_under_dvc(folder) + add_missing_keys(folder)
    write_fingerprints(folder)
    _write_manifest(folder, pipeline)
    return lines or ["The pipeline files are up to date."]


def _refuse_to_overwrite(
    folder: Path, needed: Mapping[str, bytes], optional: Mapping[str, bytes]
) -> None:
    taken = {name for name in template.stage_outputs() if os.path.lexists(folder / name)}
    taken |= {
        name
        for name, content in needed.items()
        if _checksum_at(folder / name) not in (None, _checksum(content))
    }
    parents = {parent for name in (*needed, *optional, _MANIFEST) for parent in Path(name).parents}
    taken |= {
        parent.as_posix()
        for parent in parents
        if os.path.lexists(folder / parent) and not (folder / parent).is_dir()
    }
    if taken:
        problem = f"the project would overwrite your {', '.join(sorted(taken))}"
        raise InputError(folder, f"{problem}; nothing was written. Name another folder")


def _commit(folder: Path, names: list[str]) -> list[str]:
    """`dvc exp run` needs a commit. Users' own files, staged or not, stay out of it."""

    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)

    if not (folder / ".git").exists():
        git("init")
    has_author = all(git("config", key).stdout.strip() for key in ("user.name", "user.email"))
    author = [] if has_author else _STAND_IN_AUTHOR
    for step in (["add", "--force"], [*author, "commit", "--message", "Add the kegcl pipeline"]):
        if (result := git(*step, "--", *names)).returncode:
            return [f"Commit its files yourself, since git refused: {result.stderr.strip()}"]
    if has_author:
        return []
    return ["`dvc exp run` makes commits, so set git's user.name and user.email first."]


def _read_manifest(folder: Path) -> dict[str, str]:
    path = folder / _MANIFEST
    if not path.is_file():
        raise InputError(folder, f"not a project that `kegcl init` made (no {_MANIFEST})")
    try:
        content = json.loads(path.read_bytes())
        check_format(path, content, name=_FORMAT, version=_VERSION)
        return dict(content["files"])
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(path, f"damaged ({first_line(error)})") from None


def _write_manifest(folder: Path, files: Mapping[str, bytes]) -> None:
    checksums = {name: _checksum(content) for name, content in files.items()}
    write_json(folder / _MANIFEST, {"format": _FORMAT, "version": _VERSION, "files": checksums})


def _write(path: Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def _checksum_at(path: Path) -> str | None:
    """None where there is nothing. A folder or a broken link matches no checksum."""
    if path.is_file():
        return _checksum(path.read_bytes())
    return "" if os.path.lexists(path) else None


def _checksum(content: bytes) -> str:
    # git may have changed the line endings, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
