"""What a run has done so far."""

from dataclasses import dataclass, field


@dataclass
class History:
    """Mean training losses along the way, and dev results after each epoch."""

    steps: list[dict[str, float]] = field(default_factory=list)
    epochs: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0
    #: Optimiser steps taken.
    step_count: int = 0
    #: The losses of the steps since the last point of `steps`.
    recent: list[dict[str, float]] = field(default_factory=list)
