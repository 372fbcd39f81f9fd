"""The state of an unfinished run on disk, from which it goes on as if it had never stopped."""

import hashlib
import json
import math
import os
import shutil
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor

from kegcl._io.artifacts import open_tensors
from kegcl._io.cache import cache_folder
from kegcl._io.files import tensors_path
from kegcl._runtime.messages import warn
from kegcl.errors import InputError, KegclError, first_line
from kegcl.training.history import History

# Version 1 has no checksum.
_FORMAT, _VERSION, _FILE = "checkpoint", 2, "checkpoint.safetensors"
_INTERVAL_VARIABLE = "KEGCL_CHECKPOINT_SECONDS"
_SHORTEST_INTERVAL, _SHARE_OF_TIME = 60.0, 0.03
_DAYS_KEPT = 30


class Checkpoint(NamedTuple):
    history: History
    #: By part, such as "weights", and then by name.
    tensors: dict[str, dict[str, Tensor]]


def run_identity(settings: Any, files: Iterable[Path], weights: Mapping[str, Tensor]) -> str:
    """A digest of what decides a run: JSON settings, files or folders, and its first weights."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for source in files:
        within = sorted(path for path in source.rglob("*") if path.is_file())
        for path in within if source.is_dir() else [source]:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    for weight in weights.values():
        digest.update(weight.cpu().contiguous().numpy().data)
    return digest.hexdigest()[:32]


class Checkpoints:
    """The latest checkpoint of the run with this `identity`. No other run can find it.

    It lives in the cache, because DVC clears a stage's outputs and an experiment's folder.
    """

    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.path = cache_folder() / "checkpoints" / identity / _FILE
        self._fixed_interval = _interval_from_environment()
        self._saved_at, self._saving_took = time.monotonic(), 0.0

    def is_due(self) -> bool:
        """A minute after the last, or later where saving would take over 3% of the time."""
        interval = self._fixed_interval
        if interval is None:
            interval = max(_SHORTEST_INTERVAL, self._saving_took / _SHARE_OF_TIME)
        return time.monotonic() - self._saved_at >= interval

    def save(self, checkpoint: Checkpoint) -> None:
        """A failure, such as a full disk, is reported and leaves the last one in place."""
        start = time.monotonic()
        header = {"format": _FORMAT, "version": _VERSION, "history": asdict(checkpoint.history)}
        tensors = {
            f"{part}/{name}": tensor.cpu().contiguous()
            for part, named in checkpoint.tensors.items()
            for name, tensor in named.items()
        }
        header["checksum"] = _checksum(header["history"], tensors)
        try:
            with tensors_path(self.path) as scratch:
                save_file(tensors, scratch, metadata={"kegcl": json.dumps(header)})
                with scratch.open("rb+") as file:
                    os.fsync(file.fileno())  # or a power cut could leave the new name empty
        except (OSError, SafetensorError) as error:
            kept = "the last one is kept" if self.path.exists() else "there is none yet"
            warn(
                f"cannot save a checkpoint in {self.path.parent} ({first_line(error)}); "
                f"{kept}, and training goes on. KEGCL_CACHE can name another disk."
            )
        self._saved_at = time.monotonic()
        self._saving_took = self._saved_at - start

    def load(self) -> Checkpoint | None:
        with suppress(OSError):  # saving says so, if the cache cannot be written to
            self._clear_leftovers()
        if not os.path.exists(self.path):  # noqa: PTH110 (false too where access is denied)
            return None
        try:
            return read_checkpoint(self.path)
        except InputError as error:
            warn(f"{error}; training starts afresh")
            return None

    def discard(self) -> None:
        """Call this once the run's results are stored."""
        shutil.rmtree(self.path.parent, ignore_errors=True)

    def _clear_leftovers(self) -> None:
        """What a kill left half written, and the checkpoints of runs that were given up."""
        folder = self.path.parent
        for path in set(folder.glob("*")) - {self.path}:
            path.unlink(missing_ok=True)
        for other in set(folder.parent.glob("*")) - {folder}:
            with suppress(OSError):  # its own run may be removing it too
                if time.time() - other.stat().st_mtime > _DAYS_KEPT * 86_400:
                    shutil.rmtree(other)


def read_checkpoint(path: Path) -> Checkpoint:
    with open_tensors(path, "pt", name=_FORMAT, version=_VERSION) as (file, header):
        checkpoint = Checkpoint(History(**header["history"]), {})
        # Copies, because a mapped file would hold its disk space after it is replaced.
        tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        if header["version"] > 1 and header["checksum"] != _checksum(header["history"], tensors):
            raise ValueError("its checksum differs")
        for key, tensor in tensors.items():
            part, name = key.split("/", 1)
            checkpoint.tensors.setdefault(part, {})[name] = tensor
        return checkpoint


def _checksum(history: Any, tensors: Mapping[str, Tensor]) -> int:
    """A CRC, which keeps up with a disk where SHA-256 may not."""
    layout = [(key, tensors[key].shape, str(tensors[key].dtype)) for key in sorted(tensors)]
    checksum = zlib.crc32(json.dumps([history, layout]).encode())
    for key, _, _ in layout:
        checksum = zlib.crc32(
            tensors[key].detach().flatten().view(torch.uint8).numpy().data, checksum
        )
    return checksum


def _interval_from_environment() -> float | None:
    if not (text := os.environ.get(_INTERVAL_VARIABLE)):
        return None
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise KegclError(f"{_INTERVAL_VARIABLE}: should be a number of seconds, got {text!r}")
