"""The process of a stage: its parameters, its messages, its memory and its way of failing."""

import atexit
import ctypes
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

from kegcl._runtime.messages import show_messages
from kegcl.errors import KegclError
from kegcl.params import load_params


def run_stage(
    main: Callable[[Any], object], load: Callable[[], Any] = load_params, *, shared: bool = False
) -> None:
    """Run a stage's script: call `main` with the parameters that `load` reads.

    Messages and progress go to standard error, and a `KegclError` ends the process with one line.
    All of params.yaml is checked, so that the first stage to run finds a later stage's typo. Only
    a `shared` stage may run under torchrun.
    """
    sys.excepthook = _report
    show_messages()
    tune_memory()
    if not shared and "LOCAL_RANK" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1":
        sys.exit("error: this stage runs in one process; only stages.train runs under torchrun")
    try:
        main(load())
    except (KegclError, OSError) as error:
        sys.exit(f"error: {error}")


def tune_memory() -> None:
    """For a process that is kegcl's own, before it imports torch."""
    # torch, transformers and spaCy make a million lasting objects as they load. Searching those for
    # garbage, again and again and once more at exit, would be a fifth of a short stage's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # glibc hands each layer's freed tensors back to the system, and the next layer faults the pages
    # in again, which is a quarter of an encoder's time on a CPU.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(-3, 32 << 20)  # M_MMAP_THRESHOLD, at its highest
        mallopt(-1, 2047 << 20)  # M_TRIM_THRESHOLD, above what a large model's step frees


def _report(kind: type[BaseException], *details: Any) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("\nInterrupted. The next run goes on from what was finished.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, *details)
