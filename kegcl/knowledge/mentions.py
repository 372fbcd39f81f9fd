"""What grounding finds. It stands apart from the matcher so that its readers need no spaCy."""

from typing import NamedTuple


class Mention(NamedTuple):
    """A concept of the graph, named by characters `start` to `end` of a text."""

    concept: int
    start: int
    end: int
