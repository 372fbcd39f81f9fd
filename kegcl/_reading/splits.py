"""What users call the three splits."""

from typing import Any

from kegcl._reading.records import Record

SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "development", "val", "valid", "validation"},
    "test": {"test", "testing"},
}


def split_name(record: Record, value: Any) -> str | None:
    """The split that a cell names, or None where it is empty."""
    if (text := record.text(value, "split", limit=100)) is None:
        return None
    for split, words in SPLIT_WORDS.items():
        if text.casefold() in words:
            return split
    raise record.error(f"split must be train, dev, test or empty, got {text!r:.40}")
