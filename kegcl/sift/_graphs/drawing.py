"""Sentences with their arcs, as an SVG picture or as lines of text."""

from collections.abc import Sequence
from itertools import accumulate
from xml.etree.ElementTree import Element, SubElement, tostring

from kegcl.errors import printable
from kegcl.sift._graphs.parses import Arc, Parse

_CHARACTER, _GAP, _LEVEL, _BLUE = 8.5, 34, 24, "#1d6fb8"


def draw_parses(parses: Sequence[Parse]) -> str:
    """One below the other. An arrow points at its dependent, and tops are bold."""
    picture = Element("svg", xmlns="http://www.w3.org/2000/svg")
    picture.attrib |= {"font-family": "sans-serif", "text-anchor": "middle"}
    SubElement(picture, "rect", width="100%", height="100%", fill="white")
    width = height = 0.0
    for parse in parses:
        words = list(map(printable, parse.words))
        edges = [0.0, *accumulate(_CHARACTER * len(word) + _GAP for word in words)]
        centres = [(edges[at] + edges[at + 1]) / 2 for at in range(len(words))]
        levels = _levels(parse.arcs)
        height += _LEVEL * (max(levels.values(), default=0) + 1)
        for arc, level in levels.items():
            _draw_arc(picture, centres[arc.head], centres[arc.dependent], height, level, arc.label)
        for at, word in enumerate(words):
            weight = "bold" if at in parse.tops else "normal"
            _text(
                picture, word, centres[at], height + 18, {"font-size": "15", "font-weight": weight}
            )
        width, height = max(width, edges[-1]), height + 30
    picture.attrib |= {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    return tostring(picture, encoding="unicode") + "\n"


def arc_lines(parse: Parse) -> list[str]:
    """The text, and a line for each top and each arc."""
    words = parse.words
    arcs = [f"  {words[head]} --{label}--> {words[at]}" for head, at, label in sorted(parse.arcs)]
    return [parse.text, *(f"  top: {words[top]}" for top in parse.tops), *arcs]


def _levels(arcs: Sequence[Arc]) -> dict[Arc, int]:
    """Each arc stands above the shorter ones that it overlaps."""
    levels: dict[Arc, int] = {}
    for arc in sorted(arcs, key=lambda each: abs(each.head - each.dependent)):
        start, end = sorted(arc[:2])
        below = (
            n for other, n in levels.items() if min(other[:2]) < end and max(other[:2]) > start
        )
        levels[arc] = max(below, default=0) + 1
    return levels


def _draw_arc(
    picture: Element, start: float, end: float, base: float, level: int, label: str
) -> None:
    start, top = start + (6 if start < end else -6), base - _LEVEL * level
    line = f"M{start:.1f} {base} V{top} H{end:.1f} V{base} m-3 -6 l3 6 l3 -6"
    SubElement(picture, "path", d=line, fill="none", stroke=_BLUE)
    _text(picture, printable(label), (start + end) / 2, top - 3, {"font-size": "11", "fill": _BLUE})


def _text(picture: Element, text: str, x: float, y: float, style: dict[str, str]) -> None:
    SubElement(picture, "text", style, x=f"{x:.1f}", y=f"{y:.1f}").text = text
