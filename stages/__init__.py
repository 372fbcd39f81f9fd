"""One script for each stage of dvc.yaml, run as `python -m stages.NAME`."""

import atexit
import ctypes
import gc
import sys
from typing import Any

# torch, transformers and spaCy make a million lasting objects as they load. Searching those for
# garbage, again and again and once more at exit, would be a fifth of a short stage's time.
gc.set_threshold(20_000)
atexit.register(gc.freeze)

# glibc hands each layer's freed tensors back to the system, and the next layer faults the pages in
# again, which is a quarter of an encoder's time on a CPU.
if sys.platform == "linux" and (_mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
    _mallopt(-3, 32 << 20)  # M_MMAP_THRESHOLD, at its highest
    _mallopt(-1, 512 << 20)  # M_TRIM_THRESHOLD


def _report(kind: type[BaseException], *details: Any, usual: Any = sys.excepthook) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("\nInterrupted. The next run goes on from what was finished.", file=sys.stderr)
    else:
        usual(kind, *details)


# Here, so that it also covers the seconds that a stage's imports take.
sys.excepthook = _report
