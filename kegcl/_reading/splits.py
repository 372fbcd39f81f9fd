"""Which of a user's examples are for training, dev and test."""

import hashlib
import json
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kegcl._reading.lines import format_suffix
from kegcl._reading.records import Record
from kegcl.errors import InputError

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


def split_files(folder: Path, suffixes: Sequence[str]) -> dict[str, list[Path]]:
    """The files of each split, by their names. One that is alone is for training."""
    tables = [
        path
        for path in sorted(folder.iterdir())
        if format_suffix(path) in suffixes and not path.name.startswith((".", "~"))
    ]
    if len(tables) == 1:
        return {"train": tables}
    files: dict[str, list[Path]] = defaultdict(list)
    for path in tables:
        words = set(re.findall("[a-z]+", path.name.lower()))
        named = [split for split, names in SPLIT_WORDS.items() if words & names]
        if len(named) > 1:
            raise InputError(path, f"its name fits both {named[0]} and {named[1]}; rename it")
        if not named:
            print(f"{path} is not read: its name has no train, dev or test.", file=sys.stderr)
            continue
        shards = files[named[0]]
        if shards and shards[0].suffixes != path.suffixes:
            raise InputError(path, f"{shards[0].name} is also the {named[0]} split; remove one")
        shards.append(path)
    if "train" not in files:
        raise InputError(folder, f"holds no training file, such as train{suffixes[0]}")
    return files


def hold_out(
    wordings: Sequence[list[Any] | None],
    shares: Mapping[str, float],
    seed: int,
    *,
    path: Path,
    what: str,
) -> list[str]:
    """Each example's split, by a seeded hash: order plays no part, and copies stay together.

    An example whose wording is None is never held out.
    """
    hashes = [
        each and hashlib.sha256(json.dumps([seed, *each]).encode()).digest() for each in wordings
    ]
    ranked = sorted({each for each in hashes if each})
    names = [
        split
        for split, share in shares.items()
        if share
        for _ in range(max(1, round(share * len(ranked))))
    ]
    if len(names) >= len(ranked):
        raise InputError(path, f"{len(ranked)} distinct {what} are too few to split")
    held = dict(zip(ranked, names, strict=False))
    return [held.get(each, "train") if each else "train" for each in hashes]
