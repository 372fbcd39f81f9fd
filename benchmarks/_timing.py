"""Timing that a warm-up or a stray slow run does not distort."""

import time
from collections.abc import Callable
from statistics import median

import torch

from kegcl._runtime.stage import tune_memory

tune_memory()  # as in a stage


def median_seconds(work: Callable[[], object], *, repeats: int) -> float:
    """The median of `repeats` runs, after one that is not counted."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return median(times[1:])
