"""The results of finished runs, so that a study of many can be stopped and continued."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from kegcl._checksums import folder_checksums, sealed, verify_seal
from kegcl._notices import warn
from kegcl.artifacts import check_format, write_json
from kegcl.cache import _writing_to_cache, cache_folder
from kegcl.errors import InputError, KegclError
from kegcl.hardware import best_device
from kegcl.training.checkpoints import Checkpoints, run_identity

_FORMAT, _VERSION = "finished run", 2
_CHECKSUMS = ".checksums.json"


class FinishedRuns:
    """Those of this very `code`, in the cache, because DVC clears a stage's outputs."""

    def __init__(self, code: Iterable[Path]) -> None:
        identity = run_identity([torch.__version__, best_device().type], code, {})
        self._folder = cache_folder() / "finished" / identity

    def result(self, key: Any, run: Callable[[], Any]) -> Any:
        """What `run` returns. It and `key`, which must hold all else that decides it, are JSON."""
        path = self._path(key).with_suffix(".json")
        if stored := _whole(path):
            return stored["result"]
        result = run()
        try:
            with _writing_to_cache():
                _write(path, result)
        except KegclError as error:
            warn(str(error))
        return result

    def folder(self, key: Any, fill: Callable[[Path, Checkpoints], None]) -> Path:
        """A folder that `fill` has finished, given checkpoints that belong to this key alone."""
        path = self._path(key)
        if path.is_dir():
            stored = _whole(path / _CHECKSUMS)
            if stored and stored["result"] == folder_checksums(path / _CHECKSUMS):
                return path
            warn(f"{path} in the cache is damaged, and is made again")
            with _writing_to_cache():
                shutil.rmtree(path)
        checkpoints = Checkpoints(f"{self._folder.name}-{path.name}")
        with _writing_to_cache():
            self._folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._folder) as scratch:
                (unfinished := Path(scratch, "folder")).mkdir()
                fill(unfinished, checkpoints)
                _write(unfinished / _CHECKSUMS, folder_checksums(unfinished / _CHECKSUMS))
                if not path.is_dir():  # another run may have been quicker
                    unfinished.rename(path)
        checkpoints.discard()
        return path

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(json.dumps(key, sort_keys=True).encode())
        return self._folder / digest.hexdigest()[:32]


def _write(path: Path, result: Any) -> None:
    write_json(path, sealed({"format": _FORMAT, "version": _VERSION, "result": result}))


def _whole(path: Path) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        check_format(path, stored, name=_FORMAT, version=_VERSION)
        verify_seal(path, stored)
    except (ValueError, AttributeError, InputError):
        warn(f"{path} in the cache is damaged, and is not used")
        return None
    return stored
