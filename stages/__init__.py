"""One script for each stage of dvc.yaml, run as `python -m stages.NAME`."""

import atexit
import gc

# torch, transformers and spaCy make a million lasting objects as they load. Searching those for
# garbage, again and again and once more at exit, would be a fifth of a short stage's time.
gc.set_threshold(20_000)
atexit.register(gc.freeze)
