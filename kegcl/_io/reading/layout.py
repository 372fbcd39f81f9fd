"""Where a table of cells starts, and what its columns are called. It is decided once a file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kegcl._io.reading.records import Columns, Record, field_key, position_key
from kegcl._runtime.messages import listed, note
from kegcl.errors import InputError, Place

#: A row's line and its cells.
Row = tuple[int, list[str]]

_COLUMN_NAME = re.compile(r"\W?\w+(?:[ :-]\w+){0,2}")


class Layout(NamedTuple):
    delimiter: str
    keys: list[str]
    #: The line of the header, or else of the first row.
    start: int
    #: The header's cells as keys, or none.
    header: list[str]

    def records(self, path: Path, rows: Iterable[Row], columns: Columns) -> Iterator[Record]:
        """Of rows from `start` on. Only the header and its repeats are passed over."""
        width, needed = len(self.keys), {*columns.required, *columns.anchored}
        for number, cells in rows:
            if self.header and (number == self.start or all(map(_repeats, cells, self.header))):
                continue
            place = Place(path, number)
            if len(cells) != width:
                fields = f"expected {width} fields, found {len(cells)}"
                if any(cell.strip() for cell in cells[width:]):
                    advice = f"; put quotes around text with a {self.delimiter!r}"
                    raise InputError(place, fields + advice * bool(self.delimiter))
                if columns.among(self.keys[len(cells) :]) & needed:
                    raise InputError(place, f"{fields}; leave unused cells empty")
            yield Record(dict(zip(self.keys, cells, strict=False)), place)


def find_layout(path: Path, tops: Mapping[str, list[Row]], columns: Columns) -> Layout:
    """`tops` holds the file's first rows as each delimiter cuts them. The first settles ties."""
    layout = _by_names(path, tops, columns) or _by_order(path, tops, columns)
    above = [row for row in tops[layout.delimiter] if row[0] < layout.start]
    width = _filled(layout.header) if layout.header else 2
    for number, cells in above:
        is_prose = layout.delimiter in ",;" and all(cell[:1] in ("", " ") for cell in cells[1:])
        if _filled(cells) < max(2, width) or (is_prose and max(_filled(cells), width) < 3):
            continue
        if layout.header:
            problem = f"a row stands above the header, which is on line {layout.start}"
        elif len(cells) >= len(layout.keys):
            problem = "the row has an empty cell"
        else:
            problem = f"expected {len(layout.keys)} fields, found {len(cells)}; mend or remove it"
        raise InputError(path, problem, line=number)
    if titles := [" ".join(" ".join(cells).split()) for _, cells in above]:
        note(f"{path}: not read, as a title: {listed(titles)}")
    return layout


def _by_names(path: Path, tops: Mapping[str, list[Row]], columns: Columns) -> Layout | None:
    if columns.header is False or columns.is_positional:
        return None
    rows = [(*row, delimiter) for delimiter, top in tops.items() for row in top]
    for number, cells, delimiter in sorted(rows, key=lambda row: row[0]):
        header = [field_key(cell[:100]) for cell in cells]
        named = columns.among(columns.with_positions(header))
        if _filled(cells) >= columns.fewest and named >= {*columns.required}:
            return Layout(delimiter, columns.keys(cells, Place(path, number)), number, header)
    return None


def _by_order(path: Path, tops: Mapping[str, list[Row]], columns: Columns) -> Layout:
    """The layout of columns that go by position, or the reason why no header was found."""
    order = columns.unnamed_order
    if order and columns.verbatim:
        rows = tops["\t"]
        start = next((number for number, cells in rows if len(cells) > 1), rows[0][0])
        return Layout("\t", list(order), start, [])
    if columns.is_positional:
        return _by_positions(path, tops, columns)
    widths = range(max(2, len(columns.required)), len(order) + 1)
    if not order:  # wider than a title with a comma in it, where the table is
        widths = range(columns.fewest + 1, 1 << 30)

    def fit(delimiter: str) -> tuple[int, int]:
        sizes = [_filled(cells) for _, cells in tops[delimiter]]
        return sum(size in widths for size in sizes), sum(size > 1 for size in sizes)

    rows = tops[delimiter := max(tops, key=fit)]
    number, first = next((row for row in rows if _filled(row[1]) >= widths.start), rows[0])
    is_header = columns.header or (columns.header is None and _looks_like_header(first, columns))
    if not order or _filled(first) not in widths or is_header:
        named = columns.among(columns.with_positions(list(map(field_key, first))))
        missing = next((each for each in columns.required if each not in named), None)
        problem = f"no column {columns.describe(missing)}" if missing else "only one column"
        raise InputError(path, f"{problem}; {columns.found(first)}", line=number)
    width = max(_filled(cells) for _, cells in rows if _filled(cells) in widths)
    return Layout(delimiter, list(order[:width]), number, [])


def _by_positions(path: Path, tops: Mapping[str, list[Row]], columns: Columns) -> Layout:
    def wide(delimiter: str) -> list[Row]:
        return [row for row in tops[delimiter] if len(row[1]) >= least and _filled(row[1]) > 1]

    least = max(columns.positions)
    delimiter = max(tops, key=lambda each: len(wide(each)))
    if not (rows := wide(delimiter)):
        widest = max((cells for top in tops.values() for _, cells in top), key=len)
        raise InputError(path, f"has no column {least}; {columns.found(widest)}")
    number, first = rows[0]
    if columns.header is None and _looks_like_header(first, columns):
        problem = f"the row looks like a header ({listed(first)})"
        remedy = f"set {columns.header_key} to true or false among the columns"
        raise InputError(path, f"{problem}; {remedy}", line=number)
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    keys = [position_key(at + 1) for at in range(len(first) if columns.header else width)]
    return Layout(delimiter, keys, number, list(map(field_key, first)) if columns.header else [])


def _looks_like_header(cells: list[str], columns: Columns) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    if not all(_COLUMN_NAME.fullmatch(name[:100]) for name in names):
        return False
    keys = list(map(field_key, names))
    return columns.is_header(keys) if columns.is_header else len(columns.among(keys)) > 1


def _repeats(cell: str, key: str) -> bool:
    return len(cell) < 100 and field_key(cell) == key


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
