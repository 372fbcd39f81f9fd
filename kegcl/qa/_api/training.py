"""Training from Python."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kegcl import paths
from kegcl._io.files import write_json
from kegcl._runtime.hardware import Device, _usable_device
from kegcl.errors import KegclError
from kegcl.qa import steps
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._api.prepared import (
    PREPARATION_KEYS,
    Prepared,
    changed,
    differences,
    remove_with,
    scratch_folder,
)
from kegcl.training._hooks import Hook, TrainingState
from kegcl.training.history import History


def train(
    data: Prepared,
    changes: Mapping[str, Any] | None = None,
    *,
    device: Device = None,
    hooks: Sequence[Hook] = (),
) -> Answerer:
    """The model of the epoch with the best dev accuracy, as the `train` stage would make it.

    `changes` to the data's parameters are given as to `load_preset`, such as `{"lambda": 0.2}`.
    One that would need other preprocessing is refused. The model trains and stays on `device`, by
    default a GPU where there is one. A call that was stopped goes on when it is repeated.
    """
    if not isinstance(data, Prepared):
        raise KegclError(f"train takes what kegcl.prepare returns, got {data!r:.40}")
    hooks = [*hooks] if isinstance(hooks, Iterable) else [hooks] * (hooks is not None)
    for hook in (each for each in hooks if not isinstance(each, Hook)):
        raise KegclError(
            f"a hook must be an instance of a subclass of kegcl.Hook, got {hook!r:.60}"
        )
    params = changed(data.params, {} if changes is None else changes)
    if other := differences(data.params, params, PREPARATION_KEYS):
        raise KegclError(f"{', '.join(other)}: a change here needs `kegcl.prepare` again")
    if params.train.machines > 1:
        raise KegclError("train.machines: only the pipeline trains on several machines")
    _usable_device(device)
    results = scratch_folder()
    try:
        recorder = _Recorder(results / "history.json")
        steps.train(params, data._folder, device=device, hooks=[*hooks, recorder], results=results)
        model = Answerer._just_trained(results / paths.MODEL, device, params)
        model.history = History(**json.loads(recorder.path.read_bytes()))
    except BaseException:
        shutil.rmtree(results, ignore_errors=True)
        raise
    remove_with(model, results)
    return model


class _Recorder(Hook):
    """Through a file, since training may run in other processes."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_end(self, state: TrainingState) -> None:
        write_json(self.path, asdict(state.history))
