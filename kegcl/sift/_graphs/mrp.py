"""The reader of MRP, the JSON Lines format of the CoNLL 2019 and 2020 shared tasks."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from kegcl._io.reading.json_files import json_line_objects
from kegcl._io.reading.lines import read_lines
from kegcl.errors import InputError, Place
from kegcl.sift._graphs.parses import Arc, Parse


class _Anchor(BaseModel):
    start: int = Field(alias="from")
    end: int = Field(alias="to")


class _Node(BaseModel):
    id: int
    anchors: list[_Anchor] | None = None


class _Edge(BaseModel):
    source: int
    target: int
    label: str


class _Graph(BaseModel):
    id: str | int = ""
    input: str
    tops: list[int] | None = None
    nodes: list[_Node] | None = None
    edges: list[_Edge] | None = None


def read_mrp(path: Path) -> Iterator[Parse]:
    """A node spans all its anchors. Words that no node covers become nodes without edges."""
    for fields, place in json_line_objects(path, read_lines(path)):
        try:
            yield _parse(_Graph.model_validate(fields), place)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(place, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def _parse(graph: _Graph, place: Place) -> Parse:
    text, span = graph.input, dict[int, tuple[int, int]]()
    uncovered = list(text)
    for node in graph.nodes or []:
        anchors = node.anchors or []
        if node.id in span:
            raise InputError(place, f"two nodes have the id {node.id}")
        if not all(0 <= each.start <= each.end <= len(text) for each in anchors):
            raise InputError(place, f"node {node.id} is anchored outside the text")
        ends = [end for each in anchors for end in (each.start, each.end)] or [0]
        start, end = span[node.id] = min(ends), max(ends)
        uncovered[start:end] = " " * (end - start)
    others = [(word.span(), None) for word in re.finditer(r"\w+|\S", "".join(uncovered))]
    nodes = sorted([*((at, id) for id, at in span.items()), *others], key=lambda each: each[0])
    position = {id: at for at, (_, id) in enumerate(nodes)}
    try:
        arcs = [Arc(position[e.source], position[e.target], e.label) for e in graph.edges or []]
        tops = [position[top] for top in graph.tops or []]
    except KeyError as error:
        raise InputError(place, f"an edge or a top names node {error}, which is missing") from None
    return Parse(text, [at for at, _ in nodes], arcs, tops, str(graph.id))
