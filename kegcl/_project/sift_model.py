"""Bringing a SIFT model that an earlier release left outside DVC's cache into it.

`kegcl init --upgrade` does this for a project, and `make install` for a checkout.
"""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from kegcl._io.files import atomic_path
from kegcl._project import template
from kegcl.errors import InputError, first_line

_MODEL = "data/sift/model"


def put_under_dvc(project: Path) -> list[str]:
    """With no model, the lock gets its placeholder. The stage is never recorded as done."""
    yaml, lock = YAML(), project / template.SIFT_LOCK
    first = yaml.load(template.first_sift_lock())
    try:
        content = (yaml.load(lock) if lock.exists() else None) or {**first, "stages": {}}
        stage = content["stages"].get("train")
        outs = stage["outs"] if stage else []
        locked: dict[str, Any] = next((out for out in outs if out["path"] == _MODEL), {})
    except (YAMLError, KeyError, TypeError) as error:
        raise InputError(lock, f"damaged ({first_line(error)})") from None
    (out,) = first["stages"]["train"]["outs"]
    is_placeholder = locked.get("md5") in (None, out["md5"])
    stored = _store(project, None if is_placeholder else locked["md5"])
    if not locked or (stored and stored["md5"] != locked["md5"]):
        out.update(stored)
        content["stages"]["train"] = first["stages"]["train"]
        with atomic_path(lock) as scratch:
            yaml.dump(content, scratch)
    return [f"Stored {_MODEL} in DVC's cache."] if stored else []


def _store(project: Path, locked: str | None) -> dict[str, object]:
    """Its entry for the lock. Empty where there is no model, or the cache has the locked one."""
    if not (project / _MODEL / "sift.json").is_file():
        return {}
    from dvc.repo import Repo
    from dvc_data.hashfile.build import build
    from dvc_data.hashfile.transfer import transfer

    with Repo(str(project), uninitialized=True, config={"core": {"no_scm": True}}) as opened:
        cache = opened.cache.local
        if locked and cache.exists(locked):
            return {}
        staged, meta, tree = build(cache, str((project / _MODEL).resolve()), opened.fs, "md5")
        transfer(staged, cache, {tree.hash_info}, shallow=False)
        return {"md5": tree.hash_info.value, "size": meta.size, "nfiles": meta.nfiles}


if __name__ == "__main__":
    for line in put_under_dvc(Path()):
        print(line)
