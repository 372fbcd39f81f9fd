"""The rows of CSV and TSV files."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile
from pathlib import Path

from kegcl._io.reading.layout import Layout, Row, find_layout
from kegcl._io.reading.lines import MAX_LINE_BYTES, MAX_TITLE_LINES, check_gap, read_lines
from kegcl._io.reading.records import Columns, Record
from kegcl._runtime.messages import warn
from kegcl.errors import InputError, Place

# Least likely within a text first, which settles ties.
_DELIMITERS = "\t;|,"
# Read beyond the title's lines, so that cells of several lines among the first rows are whole.
_TOP_CHARACTERS = 100_000

_Line = tuple[int, str]

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


def delimited_records(path: Path, columns: Columns) -> Iterator[Record]:
    """The rows below the header. Only empty rows and repeats of the header are passed over."""
    if (layout := delimited_layout(path, columns, top := _top_lines(path))) is None:
        return
    # A header in quotes shows that the file was saved anew, by a program that quotes.
    quotes = layout.header and '"' in dict(top)[layout.start]
    verbatim = columns.verbatim and layout.delimiter == "\t" and not quotes
    yield from layout.records(path, _rows(path, layout, verbatim), columns)


def delimited_layout(path: Path, columns: Columns, top: list[_Line] | None = None) -> Layout | None:
    """None for a file with no rows."""
    top = _top_lines(path) if top is None else top
    tops = {each: _top_rows(top, each, columns.verbatim and each == "\t") for each in _DELIMITERS}
    return find_layout(path, tops, columns) if all(tops.values()) else None


def _rows(path: Path, layout: Layout, verbatim: bool) -> Iterator[Row]:
    delimiter, width, previous, doubtful = layout.delimiter, len(layout.keys), layout.start, []
    rest = dropwhile(lambda each: each[0] < layout.start, read_lines(path))
    for number, line in rest:
        if _is_empty(line):
            check_gap(path, previous, number)
            continue
        previous, lines = number, [line]
        if '"' in line and not verbatim:
            cells, lines = _quoted_row(line, rest, delimiter, width, Place(path, number))
        else:
            cells = line.rstrip("\r\n").split(delimiter)
        if len(cells) < width and not lines[-1].endswith(("\n", "\r")):
            problem = f"expected {width} fields, found {len(cells)}; the file looks cut off"
            raise InputError(path, problem, line=number)
        # A stray quote, closed by another further down, would swallow the rows between them.
        if len(lines) > 1 and all(text.count(delimiter) >= width - 1 for text in lines):
            doubtful.append(number)
        yield number, cells
    if doubtful:
        warn(
            f"{Place(path, doubtful[0])}: a quoted cell runs over lines that each look like a row "
            f"({len(doubtful):,} in the file). Each is read as one cell; check its quotes"
        )


def _is_empty(line: str) -> bool:
    # One quote alone opens a cell that starts with a line break.
    return not line.strip(_DELIMITERS + ' "\r\n\u00a0') and not line.count('"') % 2


def _top_lines(path: Path) -> list[_Line]:
    top: list[_Line] = []
    size = 0
    for number, line in read_lines(path):
        if _is_empty(line):
            check_gap(path, top[-1][0] if top else 0, number)
            continue
        top.append((number, line))
        if (size := size + len(line)) > _TOP_CHARACTERS and len(top) > MAX_TITLE_LINES:
            break
    return top


def _top_rows(top: list[_Line], delimiter: str, verbatim: bool) -> list[Row]:
    """The first rows, to judge the layout by. Their cells keep a space after the delimiter."""
    rows: list[Row] = []
    at = 0
    while at < len(top) and len(rows) <= MAX_TITLE_LINES:
        number, line = top[at]
        cells, taken = line.rstrip("\r\n").split(delimiter), 1
        if '"' in line:
            source = [line] if verbatim else (text for _, text in top[at:])
            reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                cells, taken = next(reader), reader.line_num
            except csv.Error:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        rows.append((number, cells))
        at += taken
    return rows


def _quoted_row(
    line: str, rest: Iterator[_Line], delimiter: str, width: int, place: Place
) -> tuple[list[str], list[str]]:
    """The cells of a row with quotes in it, and its lines, which may be several."""
    try:
        return _parse([line], delimiter), [line]
    except csv.Error as error:
        with suppress(csv.Error):
            # Spaces between a closing quote and the end of its field.
            padding = rf'(?<=")[ \u00a0]+(?={re.escape(delimiter)}|\s*$)'
            return _parse([re.sub(padding, "", line)], delimiter), [line]
        # Typed files, and most TSV, quote nothing: "Hello" is a word.
        literal = line.rstrip("\r\n").split(delimiter)
        unclosed = "end of data" in str(error)
        opens_a_field = unclosed and (delimiter != "\t" or literal[-1].lstrip().startswith('"'))
        if len(literal) == width and not opens_a_field:
            return list(map(_unquoted, literal)), [line]
    taken = [line]

    def following() -> Iterator[str]:
        for _, text in rest:
            taken.append(text)
            yield text

    try:
        return _parse(chain([line], following()), delimiter), taken
    except csv.Error as error:
        problem = f"a quote is stray or never closed, or the file is cut off ({error})"
        if "field limit" in str(error):
            problem = f"a quoted cell is unclosed, or over the limit of {MAX_LINE_BYTES >> 20} MiB"
        raise InputError(place, problem) from None


def _parse(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))


def _unquoted(cell: str) -> str:
    bare = cell.strip()
    return bare[1:-1] if bare.count('"') == 2 and bare[0] == bare[-1] == '"' else cell
