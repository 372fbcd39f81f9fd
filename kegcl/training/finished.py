"""The results of finished runs, so that a study of many can be stopped and continued."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from kegcl._io.cache import _writing_to_cache, cache_folder
from kegcl._io.checksums import CacheRecord, folder_checksums
from kegcl._runtime.hardware import best_device
from kegcl._runtime.messages import warn
from kegcl.training.checkpoints import Checkpoints, run_identity

_RESULT = CacheRecord("finished run", 2, "result")
_CHECKSUMS = ".checksums.json"


class FinishedRuns:
    """Those of this very `code`, in the cache, because DVC clears a stage's outputs."""

    def __init__(self, code: Iterable[Path]) -> None:
        identity = run_identity([torch.__version__, best_device().type], code, {})
        self._folder = cache_folder() / "finished" / identity

    def result(self, key: Any, run: Callable[[], Any]) -> Any:
        """What `run` returns. It and `key`, which must hold all else that decides it, are JSON."""
        path = self._path(key).with_suffix(".json")
        if stored := _RESULT.read(path):
            return stored[0]
        _RESULT.write(path, result := run())
        return result

    def folder(self, key: Any, fill: Callable[[Path, Checkpoints], None]) -> Path:
        """A folder that `fill` has finished, given checkpoints that belong to this key alone."""
        path = self._path(key)
        if path.is_dir():
            if _RESULT.read(path / _CHECKSUMS) == [folder_checksums(path / _CHECKSUMS)]:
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
                _RESULT.write(unfinished / _CHECKSUMS, folder_checksums(unfinished / _CHECKSUMS))
                if not path.is_dir():  # another run may have been quicker
                    unfinished.rename(path)
        checkpoints.discard()
        return path

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(json.dumps(key, sort_keys=True).encode())
        return self._folder / digest.hexdigest()[:32]
