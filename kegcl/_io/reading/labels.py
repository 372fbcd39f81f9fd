"""Signs that the classes of a user's examples are not what they meant."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from kegcl._io.reading.records import label_key
from kegcl._runtime.messages import listed, warn
from kegcl.errors import InputError


def check_labels(path: Path, examples: Iterable[tuple[str, str | None]]) -> None:
    """Each example is its split and its label, in one spelling for each class."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for split, label in examples:
        if label:
            counts[split][label] += 1
    trained = counts["train"]
    for split in ("dev", "test"):
        if not (unseen := [label for label in counts[split] if label not in trained]):
            continue
        found = f"{listed(unseen)}, and training has {listed(trained)}"
        # A single example may be of a rare class by chance.
        if len(unseen) == len(counts[split]) and counts[split].total() > 1:
            problem = f"no {split} label occurs in training: it has {found}"
            raise InputError(path, f"{problem}; spell them alike")
        warn(f"{path}: no model can give some {split} labels: it has {found}")
    total = sum(counts.values(), Counter[str]())
    if hidden := sum(count for label, count in total.items() if label_key(label) == "-1"):
        warn(
            f"{path}: -1 is read as a class, which {hidden:,} example(s) have. If it means that "
            "there is no label, leave those cells empty"
        )
