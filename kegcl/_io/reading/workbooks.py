"""The rows of an Excel workbook's one sheet, as text."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from kegcl._io.reading.layout import Row
from kegcl._runtime.messages import listed, warn
from kegcl.errors import InputError, first_line

MAX_WORKBOOK_BYTES = 256 << 20

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, SyntaxError),
    *(LookupError, ValueError, TypeError, AttributeError, NotImplementedError),
)


def workbook_rows(path: Path) -> Iterator[Row]:
    """The rows that are not empty, without their last empty cells."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_WORKBOOK_BYTES:
                limit = f"{MAX_WORKBOOK_BYTES >> 20} MiB"
                raise InputError(path, f"unpacks to more than the limit of {limit}; save it as CSV")
        with closing(_opened(path, results=True)) as book:
            sheets = [each.title for each in book.worksheets if _has_content(each)]
            if len(sheets) > 1:
                problem = f"has several sheets with content ({listed(sheets)})"
                raise InputError(path, f"{problem}; save the one to read in a file of its own")
            # Only the formulas show a cell whose result was never stored.
            with closing(_opened(path, results=False)) as formulas:
                for name in sheets:
                    yield from _rows(path, book[name], formulas[name])
    except _DAMAGE as error:
        problem = f"damaged, or not an Excel workbook ({first_line(error)})"
        raise InputError(path, f"{problem}; save it again, or as CSV") from None


def _opened(path: Path, *, results: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it drops
        book = openpyxl.load_workbook(path, read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the stated size may be wrong, and would cut rows off
    return book


def _has_content(sheet: Any) -> bool:
    cells = (cell for row in sheet.iter_rows(values_only=True) for cell in row)
    return sheet.sheet_state == "visible" and any(cell is not None for cell in cells)


def _rows(path: Path, results: Any, formulas: Any) -> Iterator[Row]:
    errors = []
    for number, (row, typed) in enumerate(zip(results.rows, formulas.values, strict=True), 1):
        for cell, formula in zip(row, typed, strict=True):
            if cell.value is None and formula is not None and cell.data_type != "str":
                problem = f"the formula {str(formula)!r:.40} has no stored result"
                remedy = "open the workbook and save it, or store the cell as text"
                raise InputError(path, f"{problem}; {remedy}", line=number)
        errors += [cell.coordinate for cell in row if cell.data_type == "e"]
        cells = list(map(_text, row))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells
    if errors:
        warn(f"{path}: cells hold errors such as #N/A, which are read as text: {listed(errors)}")


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case bool():
            return str(value)
        case int() | float() if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
            return f"{100 * value:.12g}%"
        case float():
            return f"{value:.15g}"  # as many digits as Excel keeps
    return re.sub("_x00([01][0-9A-F])_", lambda escape: chr(int(escape[1], 16)), str(value))
