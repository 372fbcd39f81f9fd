"""Watching a run from outside."""

from collections.abc import Mapping
from dataclasses import dataclass

from torch import nn

from kegcl.training.history import History


@dataclass
class TrainingState:
    """What a hook is shown. It is the same object throughout a run."""

    #: The module in training, on its device.
    model: nn.Module
    #: The losses and dev results so far.
    history: History
    #: The optimiser steps of the whole run, unless it ends early.
    total_steps: int
    #: Set this, and training ends after the current epoch, with the best one so far.
    stop: bool = False

    @property
    def step(self) -> int:
        """How many optimiser steps have been taken, those before a resumed run included."""
        return self.history.step_count

    @property
    def epoch(self) -> int:
        """How many epochs have been finished and scored."""
        return len(self.history.epochs)


class Hook:
    """Code of yours that runs during training. Override any of the methods.

    With several processes, hooks run in the first alone. Random numbers that a hook draws from
    torch do not change the run.
    """

    def on_start(self, state: TrainingState) -> None:
        """Before the first step, or the first after resuming."""

    def on_step(self, state: TrainingState, losses: Mapping[str, float]) -> None:
        """After each optimiser step, with its mean losses by name."""

    def on_epoch(self, state: TrainingState, dev: Mapping[str, float]) -> None:
        """After each epoch, with its dev results by name."""

    def on_end(self, state: TrainingState) -> None:
        """After the last epoch, when the model has the best epoch's weights again."""

    def close(self) -> None:
        """Last of all, whether training finished or failed."""
