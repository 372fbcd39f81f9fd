"""Tables in Markdown."""

import re
from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def markdown_text(text: str) -> str:
    """A user's text, as a cell that shows it as it is."""
    return re.sub(r"[\\`*\[\]<>|&!~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def points(share: float) -> str:
    return f"{100 * share:z.1f}"
