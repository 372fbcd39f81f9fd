"""A text with a labelled graph over stretches of it."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl.errors import InputError, Place

_NUMBER = pa.int32()
_ARC = pa.struct({"head": _NUMBER, "dependent": _NUMBER, "label": pa.string()})
_PARSES = TableFormat(
    "parses",
    1,
    pa.schema(
        {
            "text": pa.string(),
            "spans": pa.list_(pa.list_(_NUMBER)),
            "arcs": pa.list_(_ARC),
            "tops": pa.list_(_NUMBER),
        }
    ),
)
_STRAIGHT = str.maketrans("\u2018\u2019`\u201c\u201d", "'''\"\"")


class Arc(NamedTuple):
    #: Positions in `Parse.spans`.
    head: int
    dependent: int
    label: str


class Parse(NamedTuple):
    text: str
    #: Each node's characters. A word of a multiword token may share its span, and an empty node's
    #: has no length.
    spans: list[tuple[int, int]]
    arcs: list[Arc]
    #: The tree's root, or the graph's top nodes.
    tops: list[int]
    id: str = ""

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


def straight_quotes(text: str) -> str:
    """Treebanks differ in their quotes. Each character keeps its place."""
    return text.translate(_STRAIGHT)


def spaced(words: Sequence[str]) -> Parse:
    """The words with a space between each two, and no arcs."""
    spans, start = [], 0
    for word in words:
        spans.append((start, start + len(word)))
        start += len(word) + 1
    return Parse(" ".join(words), spans, [], [])


def joined(text: str, sentences: Iterable[Parse]) -> Parse:
    """One graph of several sentences, whose spans are all in `text` already."""
    whole = Parse(text, [], [], [])
    for each in sentences:
        first = len(whole.spans)
        whole.spans.extend(each.spans)
        whole.arcs.extend(Arc(first + head, first + at, label) for head, at, label in each.arcs)
        whole.tops.extend(first + top for top in each.tops)
    return whole


def save_parses(path: Path, parses: Iterable[Parse]) -> None:
    rows = (each._asdict() for each in parses)
    pieces = iter(lambda: list(islice(rows, 10_000)), [])
    _PARSES.write(path, map(_PARSES.from_rows, pieces))


def load_parses(path: Path) -> dict[str, Parse]:
    """By text."""
    table, _ = _PARSES.read(path)
    return {
        row["text"]: Parse(
            row["text"],
            [(start, end) for start, end in row["spans"]],
            [Arc(**arc) for arc in row["arcs"]],
            row["tops"],
        )
        for batch in table.to_batches()
        for row in batch.to_pylist()
    }


def find_spans(text: str, tokens: Sequence[str], places: Sequence[Place]) -> list[tuple[int, int]]:
    """Where `tokens` stand in `text`, which must hold nothing else but spaces."""
    spans, end = [], 0
    for token, place in zip(tokens, places, strict=True):
        start = len(text) - len(text[end:].lstrip())
        if straight_quotes(text[start : start + len(token)]) != straight_quotes(token):
            found = text[start : start + len(token) + 10]
            raise InputError(
                place, f"the token {token!r:.40} is not next in the text: {found!r:.50}"
            )
        spans.append((start, end := start + len(token)))
    if rest := text[end:].strip():
        raise InputError(places[-1], f"the text goes on after the last token: {rest!r:.40}")
    return spans
