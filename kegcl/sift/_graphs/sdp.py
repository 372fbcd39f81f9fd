"""The reader of SemEval 2015's format for semantic dependencies."""

from collections.abc import Iterator
from pathlib import Path

from kegcl._io.reading.lines import read_paragraphs
from kegcl.errors import InputError
from kegcl.sift._graphs.parses import Arc, Parse, spaced

_ID, _FORM, _TOP, _PREDICATE, _ARGUMENTS = 0, 1, 4, 5, 7


def read_sdp(path: Path) -> Iterator[Parse]:
    """The format holds no text, so each is its tokens with spaces between them."""
    for lines in read_paragraphs(path):
        comments = [line[1:].strip() for _, line in lines if line.startswith("#")]
        rows = [(at, line.rstrip().split("\t")) for at, line in lines if not line.startswith("#")]
        if rows:
            yield _parse(path, rows)._replace(id=comments[-1] if comments else "")


def _parse(path: Path, rows: list[tuple[int, list[str]]]) -> Parse:
    for token, (line, cells) in enumerate(rows, 1):
        if len(cells) < _ARGUMENTS:
            problem = f"expected 7 or more fields with tabs between them, found {len(cells)}"
            raise InputError(path, problem, line=line)
        if cells[_ID] != str(token):
            hint = "; is a blank line missing?" * (cells[_ID] == "1")
            raise InputError(path, f"expected token {token}, got {cells[_ID]:.40}{hint}", line=line)
        if not {cells[_TOP], cells[_PREDICATE]} <= {"+", "-"}:
            raise InputError(path, "the fifth and sixth fields must each be + or -", line=line)
    predicates = [at for at, (_, cells) in enumerate(rows) if cells[_PREDICATE] == "+"]
    parse = spaced([cells[_FORM] for _, cells in rows])
    for at, (line, cells) in enumerate(rows):
        if len(labels := cells[_ARGUMENTS:]) != len(predicates):
            problem = f"the sentence has {len(predicates)} predicates, but this has {len(labels)}"
            raise InputError(path, f"{problem} fields for them after its frame", line=line)
        parse.arcs.extend(
            Arc(head, at, label)
            for head, label in zip(predicates, labels, strict=True)
            if label != "_"
        )
        parse.tops.extend([at] * (cells[_TOP] == "+"))
    return parse
