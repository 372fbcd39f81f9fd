"""Hooks that feed experiment trackers. Each library is imported only if its hook is made."""

from collections.abc import Mapping
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from kegcl._io.files import require_only
from kegcl.errors import KegclError
from kegcl.training._hooks import Hook, TrainingState


class DVCLiveHook(Hook):
    """Logs `train/NAME` at each step and `dev/NAME` at each epoch with DVCLive.

    `live` is a `dvclive.Live` of yours, which stays open, or the folder for a new one, which
    replaces an earlier run's files there and refuses a folder with others. A new one saves no DVC
    experiment and leaves dvc.yaml alone. It needs `pip install dvclive`.
    """

    def __init__(self, live: Any = "dvclive") -> None:
        self._folder = fspath(live) if isinstance(live, str | PathLike) else None
        self._live = live
        _require("dvclive", extra="dvclive")
        self._require_own_folder()

    def on_start(self, state: TrainingState) -> None:
        self._require_own_folder()
        if self._folder is not None:
            self._live = import_module("dvclive").Live(
                self._folder, resume=state.step > 0, save_dvc_exp=False, dvcyaml=None
            )

    def on_step(self, state: TrainingState, losses: Mapping[str, float]) -> None:
        self._log("train", losses, state.step)

    def on_epoch(self, state: TrainingState, dev: Mapping[str, float]) -> None:
        self._log("dev", dev, state.step)
        self._live.make_summary()

    def close(self) -> None:
        if self._folder is not None and hasattr(self._live, "end"):
            self._live.end()
            self._live = self._folder

    def _require_own_folder(self) -> None:
        """DVCLive deletes files such as params.yaml from the folder that it is given."""
        if self._folder is not None:
            folder = Path(self._folder)
            curves = [
                *folder.glob("plots/metrics/train/*.tsv"),
                *folder.glob("plots/metrics/dev/*.tsv"),
            ]
            own = [path.relative_to(folder).as_posix() for path in curves]
            require_only(folder, own and [*own, "metrics.json"])

    def _log(self, part: str, values: Mapping[str, float], step: int) -> None:
        self._live.step = step
        for name, value in values.items():
            self._live.log_metric(f"{part}/{name}", float(value))


class TensorBoardHook(Hook):
    """Writes `train/NAME` at each step and `dev/NAME` at each epoch to `folder`, for TensorBoard.

    It needs `pip install tensorboard`.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = fspath(folder)
        self._writer: Any = None
        _require("torch.utils.tensorboard", extra="tensorboard")

    def on_start(self, state: TrainingState) -> None:
        # What an earlier run wrote past this step is hidden, so that two curves never mix.
        writer = import_module("torch.utils.tensorboard").SummaryWriter
        self._writer = writer(self._folder, purge_step=state.step + 1)

    def on_step(self, state: TrainingState, losses: Mapping[str, float]) -> None:
        self._log("train", losses, state.step)

    def on_epoch(self, state: TrainingState, dev: Mapping[str, float]) -> None:
        self._log("dev", dev, state.step)
        self._writer.flush()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _log(self, part: str, values: Mapping[str, float], step: int) -> None:
        for name, value in values.items():
            self._writer.add_scalar(f"{part}/{name}", value, step)


def _require(module: str, *, extra: str) -> None:
    """Fail when the hook is made, and not after preprocessing."""
    try:
        import_module(module)
    except ImportError:
        raise KegclError(f"this hook needs {extra}; run `pip install {extra}`") from None
