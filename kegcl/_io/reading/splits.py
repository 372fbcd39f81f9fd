"""Which of a user's examples are for training, dev and test."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from kegcl._io.reading.lines import format_suffix
from kegcl._io.reading.records import Record
from kegcl._runtime.messages import listed, note
from kegcl.errors import InputError

SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "development", "val", "valid", "validation"},
    "test": {"test", "tests", "testing"},
}
_HIDDEN = (".", "~", "__")


def split_name(record: Record, value: Any) -> str | None:
    """The split that a cell names, or None where it is empty."""
    if (text := record.text(value, "split", limit=100)) is None:
        return None
    for split, words in SPLIT_WORDS.items():
        if text.casefold() in words:
            return split
    raise record.error(f"split must be train, dev, test or empty, got {text!r:.40}")


def split_files(
    folder: Path,
    suffixes: Sequence[str],
    *,
    also: Sequence[str] = (),
    is_companion: Callable[[Path], bool] = lambda _: False,
) -> dict[str, list[Path]]:
    """The files of each split, by their names or else their folders'. One alone is for training.

    A file with a suffix in `also` counts only for a split that has no other, and only if it is
    named like the others. Companions are read with another file.
    """

    def entries(of: Path, kinds: Sequence[str] | None = None) -> list[Path]:
        shown = (path for path in sorted(of.iterdir()) if not path.name.startswith(_HIDDEN))
        wanted = (path for path in shown if kinds is None or format_suffix(path) in kinds)
        return [path for path in wanted if not is_companion(path)]

    tables, others = entries(folder, suffixes), entries(folder, also)
    if tables:  # dev.txt beside train.csv, but not dev_notes.txt
        usual = set().union(*SPLIT_WORDS.values(), *map(_words, tables))
        others = [path for path in others if _words(path) <= usual]
    folders = [] if tables else [path for path in entries(folder) if path.is_dir()]
    files: dict[str, list[Path]] = {}
    if len(alone := tables or others) == 1:
        rivals = [path for path in others + folders if path not in alone]
        if "train" not in map(_named_split, rivals):
            files, tables, others = {"train": alone}, [], [p for p in rivals if p in others]
    for named in (
        [(path, path) for path in tables],
        [(path, path) for path in others],
        [(at, path) for at in folders for path in entries(at, suffixes) or entries(at, also)],
    ):
        files |= _by_split(named, taken=files.keys())
    if "train" not in files:
        raise InputError(folder, f"holds no training file, such as train{suffixes[0]}")
    read = {each for paths in files.values() for path in paths for each in (path, path.parent)}
    seen = (path for at in [folder, *read.intersection(folders)] for path in entries(at))
    if unread := sorted(path.relative_to(folder) for path in seen if path not in read):
        rule = "A split is read from tables of one format with train, dev or test in their names"
        note(f"{folder}: not read: {listed(unread, most=10)}. {rule}")
    return files


def _words(path: Path) -> set[str]:
    """Of a file's name, without its format."""
    return set(re.findall("[a-z]+", path.name.lower().partition(format_suffix(path) or "/")[0]))


def _named_split(path: Path) -> str | None:
    words = set(re.findall("[a-z]+", path.name.lower()))
    named = [split for split, names in SPLIT_WORDS.items() if words & names]
    if len(named) > 1:
        raise InputError(path, f"its name fits both {named[0]} and {named[1]}; rename it")
    return next(iter(named), None)


def _by_split(named: list[tuple[Path, Path]], *, taken: Container[str]) -> dict[str, list[Path]]:
    """Each pair is what names the split, and the file."""
    files: dict[str, list[Path]] = defaultdict(list)
    for name, path in named:
        if (split := _named_split(name)) and split not in taken:
            files[split].append(path)
            if len({(format_suffix(each), each.suffix.lower()) for each in files[split]}) > 1:
                problem = f"{files[split][0].name} is also the {split} split; remove one"
                raise InputError(path, problem)
    return files


def shares_to_hold_out(given: Collection[str], *, dev: float, test: float) -> dict[str, float]:
    """Of the training examples, for the splits that are not `given`.

    A user who gives a dev split and no test split has chosen to go without one.
    """
    return {} if "dev" in given else {"dev": dev} if "test" in given else {"dev": dev, "test": test}


def hold_out(
    ranks: Sequence[Any], shares: Mapping[str, float], *, path: Path, what: str
) -> list[str]:
    """Each example's split. The lowest ranks are held out, and equal ones stay together.

    An example whose rank is None is never held out.
    """
    ranked = sorted({each for each in ranks if each is not None})
    names = [
        split
        for split, share in shares.items()
        if share
        for _ in range(max(1, round(share * len(ranked))))
    ]
    if len(names) >= len(ranked):
        raise InputError(path, f"{len(ranked)} distinct {what} are too few to split")
    held = dict(zip(ranked, names, strict=False))
    return [held.get(each, "train") for each in ranks]


def wording_ranks(wordings: Sequence[list[Any] | None], seed: int) -> list[bytes | None]:
    """By a seeded hash, so that the order of rows plays no part, and copies stay together."""
    return [
        hashlib.sha256(json.dumps([seed, *each]).encode()).digest() if each else None
        for each in wordings
    ]
