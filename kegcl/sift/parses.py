"""A text with a labelled graph over stretches of it."""

from collections.abc import Sequence
from typing import NamedTuple

from kegcl.errors import InputError, Place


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


def find_spans(text: str, tokens: Sequence[str], places: Sequence[Place]) -> list[tuple[int, int]]:
    """Where `tokens` stand in `text`, which must hold nothing else but spaces."""
    spans, end = [], 0
    for token, place in zip(tokens, places, strict=True):
        start = len(text) - len(text[end:].lstrip())
        if not text.startswith(token, start):
            found = text[start : start + len(token) + 10]
            raise InputError(
                place, f"the token {token!r:.40} is not next in the text: {found!r:.50}"
            )
        spans.append((start, end := start + len(token)))
    if rest := text[end:].strip():
        raise InputError(places[-1], f"the text goes on after the last token: {rest!r:.40}")
    return spans
