"""The results of finished runs, so that a study of many can be stopped and continued."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from kegcl.artifacts import check_format, write_json
from kegcl.cache import cache_folder
from kegcl.hardware import best_device
from kegcl.training.checkpoints import Checkpoints, run_identity

_FORMAT, _VERSION = "finished run", 1


class FinishedRuns:
    """Those of this very `code`, in the cache, because DVC clears a stage's outputs."""

    def __init__(self, code: Iterable[Path]) -> None:
        identity = run_identity([torch.__version__, best_device().type], code, {})
        self._folder = cache_folder() / "finished" / identity

    def result(self, key: Any, run: Callable[[], Any]) -> Any:
        """What `run` returns. It and `key`, which must hold all else that decides it, are JSON."""
        path = self._path(key).with_suffix(".json")
        with suppress(FileNotFoundError, ValueError):
            stored = json.loads(path.read_bytes())
            check_format(path, stored, name=_FORMAT, version=_VERSION)
            return stored["result"]
        result = run()
        write_json(path, {"format": _FORMAT, "version": _VERSION, "result": result})
        return result

    def folder(self, key: Any, fill: Callable[[Path, Checkpoints], None]) -> Path:
        """A folder that `fill` has finished, given checkpoints that belong to this key alone."""
        path = self._path(key)
        if not path.is_dir():
            checkpoints = Checkpoints(f"{self._folder.name}-{path.name}")
            self._folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._folder) as scratch:
                (unfinished := Path(scratch, "folder")).mkdir()
                fill(unfinished, checkpoints)
                if not path.is_dir():  # another run may have been quicker
                    unfinished.rename(path)
            checkpoints.discard()
        return path

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(json.dumps(key, sort_keys=True).encode())
        return self._folder / digest.hexdigest()[:32]
