"""The last model that a project finished, where DVC cleared its folder for a failed run."""

import atexit
import json
import shutil
import tempfile
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from kegcl._runtime.messages import warn

_linked: dict[tuple[Path, str], Path] = {}


def usable_model(folder: Path, header: str, *, quiet: bool = False) -> Path:
    """`folder` if it has its `header`. Or else links to the files in DVC's cache, if it has them.

    The folder itself is not restored, so that no stage takes that model for a result of its own.
    """
    if (folder / header).is_file():
        return folder
    whole = folder.resolve()
    root = next((each for each in whole.parents if (each / ".dvc").is_dir()), None)
    if not (root and (checksum := _locked_checksum(root, whole.relative_to(root).as_posix()))):
        return folder
    if (root, checksum) not in _linked:
        files = _cached_files(root, checksum)
        if header not in files or not all(path.is_file() for path in files.values()):
            return folder
        _linked[root, checksum] = _links_to(files)
    if not quiet:
        warn(
            f"{folder} holds no model: its last run failed, was stopped or is still going. This "
            "is the last model that finished, from DVC's cache, and not one of today's parameters"
        )
    return _linked[root, checksum]


def _locked_checksum(root: Path, name: str) -> str | None:
    """DVC records a stage's outputs only once it has finished."""
    for lock in [*root.glob("dvc.lock"), *root.glob("pipelines/*/dvc.lock")]:
        try:
            for stage in YAML(typ="safe").load(lock)["stages"].values():
                for out in stage.get("outs", []):
                    if out["path"] == name:
                        return out["md5"]
        except (YAMLError, KeyError, TypeError, AttributeError):
            continue
    return None


def _cached_files(root: Path, checksum: str) -> dict[str, Path]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(root)) as project:
            place = project.cache.local.oid_to_path
        listing = json.loads(Path(place(checksum)).read_bytes())
        return {each["relpath"]: Path(place(each["md5"])) for each in listing}
    except (DvcException, OSError, ValueError, KeyError, TypeError):
        return {}


def _links_to(files: dict[str, Path]) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="kegcl-last-model-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, path in files.items():
        if (link := (folder / name).resolve()).is_relative_to(folder.resolve()):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
    return folder
