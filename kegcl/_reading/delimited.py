"""The rows of CSV and TSV files."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from kegcl._reading.lines import MAX_TITLE_LINES, read_lines
from kegcl._reading.records import Columns, Record, distinct_keys, field_key
from kegcl.errors import InputError, Place

# Least likely within a text first, which settles ties.
_DELIMITERS = "\t;|,"

_Line = tuple[int, str]


class _Layout(NamedTuple):
    delimiter: str
    keys: list[str]
    #: Where the rows start, below any title and header.
    first_line: int


def delimited_records(path: Path, columns: Columns) -> Iterator[Record]:
    """The rows below the header. Only empty rows and repeats of the header are passed over."""
    with_content = (each for each in read_lines(path) if not _is_empty(each[1]))
    top = list(islice(with_content, MAX_TITLE_LINES + 1))
    if not top:
        return
    named = _named_layout(path, top, columns)
    delimiter, keys, first_line = named or _unnamed_layout(path, top, columns)
    # A header in quotes shows that the file was saved anew, by a program that quotes.
    quotes = named and any('"' in line for number, line in top if number == first_line - 1)
    verbatim = columns.verbatim and delimiter == "\t" and not quotes
    needed = set(columns.required + columns.anchored)
    rest = dropwhile(lambda each: each[0] < first_line, read_lines(path))
    for number, line in rest:
        if _is_empty(line):
            continue
        place = Place(path, number)
        if '"' in line and not verbatim:
            cells, line = _quoted_row(line, rest, delimiter, len(keys), place)
        else:
            cells = line.rstrip("\r\n").split(delimiter)
        if len(cells) != len(keys):
            fields = f"expected {len(keys)} fields, found {len(cells)}"
            if any(cell.strip() for cell in cells[len(keys) :]):
                raise InputError(place, f"{fields}; put quotes around text with a {delimiter!r}")
            if len(cells) < len(keys) and not line.endswith(("\n", "\r")):
                raise InputError(place, f"{fields}; the file looks cut off")
            if columns.among(keys[len(cells) :]) & needed:
                raise InputError(place, f"{fields}; leave unused cells empty")
        if not (named and all(map(_repeats, cells, keys))):
            yield Record(dict(zip(keys, cells, strict=False)), place)


def _is_empty(line: str) -> bool:
    return not line.strip(_DELIMITERS + ' "\r\n\u00a0')


def _repeats(cell: str, key: str) -> bool:
    return len(cell) < 100 and field_key(cell) == key


def _named_layout(path: Path, top: list[_Line], columns: Columns) -> _Layout | None:
    for index, (number, line) in enumerate(top):
        for delimiter in _DELIMITERS:
            cells = _cells(line, delimiter)
            named = columns.among(map(field_key, cells))
            if _filled(cells) >= columns.fewest and named >= {*columns.required}:
                for above, text in top[:index]:
                    if _filled(_cells(text, delimiter)) >= max(3, _filled(cells)):
                        problem = f"a row stands above the header, which is on line {number}"
                        raise InputError(path, problem, line=above)
                return _Layout(delimiter, distinct_keys(cells, Place(path, number)), number + 1)
    return None


def _unnamed_layout(path: Path, top: list[_Line], columns: Columns) -> _Layout:
    """The layout of a file without a header, or the reason why its header was not found."""
    order = columns.unnamed_order
    if order and columns.verbatim:
        return _Layout("\t", list(order), next((at for at, line in top if "\t" in line), top[0][0]))
    widths = range(max(2, len(columns.required)), len(order) + 1)
    if not order:  # wider than a title with a comma in it, where the table is
        widths = range(columns.fewest + 1, 1 << 30)
    tables = {each: [_cells(line, each) for _, line in top] for each in _DELIMITERS}
    delimiter = max(tables, key=lambda each: sum(_filled(row) in widths for row in tables[each]))
    rows = tables[delimiter]
    first = next((at for at, row in enumerate(rows) if _filled(row) >= widths.start), 0)
    named = columns.among(map(field_key, rows[first]))
    if not order or _filled(rows[first]) not in widths or len(named) >= len(columns.required) - 1:
        missing = next((each for each in columns.required if each not in named), None)
        found = ", ".join(repr(cell[:20]) for cell in rows[first][:12])
        problem = f"no column {columns.describe(missing)}" if missing else "only one column"
        raise InputError(path, f"{problem}; found {found}", line=top[first][0])
    for (number, _), row in zip(top[:first], rows, strict=False):
        if _filled(row) > 1 and len(row) == len(rows[first]):
            raise InputError(path, "the row has an empty cell", line=number)
    width = max(_filled(row) for row in rows if _filled(row) in widths)
    return _Layout(delimiter, list(order[:width]), top[first][0])


def _quoted_row(
    line: str, rest: Iterator[_Line], delimiter: str, width: int, place: Place
) -> tuple[list[str], str]:
    """The cells of a row with quotes in it, which may go on over more lines, and its last line."""
    try:
        return _parse([line], delimiter), line
    except csv.Error as error:
        with suppress(csv.Error):
            # Spaces between a closing quote and the end of its field.
            padding = rf'(?<=")[ \u00a0]+(?={re.escape(delimiter)}|\s*$)'
            return _parse([re.sub(padding, "", line)], delimiter), line
        # Typed files, and most TSV, quote nothing: "Hello" is a word.
        literal = line.rstrip("\r\n").split(delimiter)
        unclosed = "end of data" in str(error)
        opens_a_field = unclosed and (delimiter != "\t" or literal[-1].lstrip().startswith('"'))
        if len(literal) == width and not opens_a_field:
            return list(map(_unquoted, literal)), line
    taken = [line]

    def following() -> Iterator[str]:
        for _, text in rest:
            taken.append(text)
            yield text

    try:
        cells = _parse(chain([line], following()), delimiter)
    except csv.Error as error:
        problem = f"a quote is stray or never closed, or the file is cut off ({error})"
        raise InputError(place, problem) from None
    # A stray quote, closed by another further down, would swallow the rows between them.
    if all(text.count(delimiter) >= width - 1 for text in taken):
        problem = f"a quoted field runs over {len(taken)} lines that each look like a row"
        raise InputError(place, f"{problem}; check its quotes")
    return cells, taken[-1]


def _parse(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))


def _unquoted(cell: str) -> str:
    bare = cell.strip()
    return bare[1:-1] if bare.count('"') == 2 and bare[0] == bare[-1] == '"' else cell


def _cells(line: str, delimiter: str) -> list[str]:
    """One line's cells, to judge the layout by."""
    line = line[: csv.field_size_limit()]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
