"""The reader of CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator
from pathlib import Path

from kegcl._io.reading.lines import read_paragraphs
from kegcl.errors import InputError, Place
from kegcl.sift._graphs.parses import Arc, Parse, find_spans

_ID, _FORM, _HEAD, _RELATION, _ENHANCED, _MISC = 0, 1, 6, 7, 8, 9

_Row = tuple[Place, list[str]]


def read_conllu(path: Path, *, enhanced: bool = False) -> Iterator[Parse]:
    """Each sentence's basic tree or, with `enhanced`, its enhanced graph and empty nodes."""
    has_heads = set()
    for lines in read_paragraphs(path):
        comments, rows = {}, []
        for number, line in lines:
            if line.startswith("#"):
                key, _, value = line[1:].partition("=")
                comments[key.strip().lower()] = value.strip()
            else:
                rows.append(_row(Place(path, number), line))
        if rows:
            yield (parse := _parse(rows, comments, enhanced))
            has_heads.add(bool(parse.arcs or parse.tops))
    if has_heads == {False}:
        raise InputError(path, "holds no graphs: DEPS, the ninth field, is _ throughout")


def _row(place: Place, line: str) -> _Row:
    cells = line.rstrip().split("\t")
    if len(cells) != 10:
        raise InputError(place, f"expected 10 fields with tabs between them, found {len(cells)}")
    if not re.fullmatch(r"[0-9]{1,6}([-.][0-9]{1,6})?", cells[_ID]):
        raise InputError(place, f"expected a word's number, got {cells[_ID]!r:.40}")
    return place, cells


def _parse(rows: list[_Row], comments: dict[str, str], enhanced: bool) -> Parse:
    tokens = _tokens(rows)
    surface = [row for row, _ in tokens]
    text = (
        comments.get("text")
        or "".join(
            cells[_FORM] + " " * ("SpaceAfter=No" not in cells[_MISC]) for _, cells in surface
        ).rstrip()
    )
    found = find_spans(text, [cells[_FORM] for _, cells in surface], [at for at, _ in surface])
    span = {}
    for (start, end), ((_, token), words) in zip(found, tokens, strict=True):
        # "don't" is cut into its words, while those of "zum" (zu dem) each take all of it.
        is_cut = "".join(cells[_FORM] for _, cells in words) == token[_FORM]
        for _, cells in words:
            span[cells[_ID]] = start, start + len(cells[_FORM]) if is_cut else end
            start += len(cells[_FORM]) * is_cut
    nodes = [row for row in rows if row[1][_ID] in span or (enhanced and "." in row[1][_ID])]
    position = {cells[_ID]: at for at, (_, cells) in enumerate(nodes)}
    arcs, tops = [], []
    for dependent, (place, cells) in enumerate(nodes):
        for head, label in _heads(cells, enhanced):
            if head == "0":
                tops.append(dependent)
            elif head in position and label:
                arcs.append(Arc(position[head], dependent, label))
            else:
                kind = "enhanced head" if enhanced else "head"
                problem = f"the {kind} {head!r:.40} is no word of this sentence"
                if head == "_" and not enhanced:
                    problem += "; for a graph in DEPS, set parsing.enhanced"
                raise InputError(place, problem)
    spans = [span.get(cells[_ID], (0, 0)) for _, cells in nodes]
    return Parse(text, spans, arcs, tops, comments.get("sent_id", ""))


def _tokens(rows: list[_Row]) -> list[tuple[_Row, list[_Row]]]:
    """Each token of the text, and its words."""
    tokens: list[tuple[_Row, list[_Row]]] = []
    count = covered = 0
    for row in (row for row in rows if "." not in row[1][_ID]):
        first, _, last = row[1][_ID].partition("-")
        if int(first) != count + 1 or (last and (count < covered or int(last) <= int(first))):
            problem = f"expected word {count + 1}, got {row[1][_ID]}"
            raise InputError(row[0], problem + "; is a blank line missing?" * (first == "1"))
        if count >= covered:
            tokens.append((row, []))
            covered = int(last or first)
        if not last:
            tokens[-1][1].append(row)
            count += 1
    if count < max(1, covered):
        raise InputError(rows[-1][0], f"the sentence ends before its word {count + 1}")
    return tokens


def _heads(cells: list[str], enhanced: bool) -> list[tuple[str, str]]:
    if not enhanced:
        return [(cells[_HEAD], cells[_RELATION])]
    return [each.partition(":")[::2] for each in cells[_ENHANCED].split("|") if each != "_"]
