"""The values in JSON Lines and JSON files."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from kegcl._io.reading.lines import MAX_TITLE_LINES, decode, read_blocks
from kegcl._runtime.messages import listed, note
from kegcl.errors import InputError, Place, first_line

MAX_DOCUMENT_BYTES = 256 << 20

_Values = Iterator[tuple[Any, Place]]
# A line with a brace, or that starts an array, is never a title, so no record is passed over.
_TITLE = re.compile(r'(?!\s*\[\s*(?:$|["\[\]]|[\d.]+\s*,))[^{}]*')
_SPACE = re.compile(r"[\s\ufeff]*")
_LINE = re.compile(r"[^\r\n]+")


def json_line_objects(
    path: Path, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[dict[str, Any], Place]]:
    """The object on each of a file's `lines`, below any title."""
    for value, place in json_line_values(path, lines):
        if not isinstance(value, dict):
            raise InputError(place, "expected one JSON object a line")
        yield value, place


def json_line_values(path: Path, lines: Iterable[tuple[int, str]]) -> _Values:
    titles: list[str] = []
    found = False
    for number, line in lines:
        if not found and len(titles) < MAX_TITLE_LINES and _TITLE.fullmatch(line):
            titles.append(line.strip())
            continue
        try:
            value = orjson.loads(line.strip())
        except orjson.JSONDecodeError as error:
            problem = f"expected one whole JSON object a line ({error.msg}, column {error.colno})"
            raise InputError(path, problem, line=number) from None
        if not found:
            _check_titles(path, titles, found := True)
        yield value, Place(path, number)
    if not found:
        _check_titles(path, titles, found)


def json_document_values(path: Path) -> _Values:
    """The items of an array, or objects one after another, however they are spread over lines."""
    text = _read_document(path)
    start = next((m.start() for m in _LINE.finditer(text) if not _TITLE.fullmatch(m[0])), len(text))
    titles = [each.strip() for each in _LINE.findall(text, 0, start) if each.strip()]
    _check_titles(path, titles, start < len(text))
    line, counted = 1, 0
    try:
        for row, (value, at, alone) in enumerate(_values(text, start), 1):
            line, counted = line + text.count("\n", counted, at), at
            place = Place(path, line, None if alone else row)
            if not isinstance(value, dict | list):
                raise InputError(place, f"expected a JSON object, got {reprlib.repr(value)}")
            yield value, place
    except json.JSONDecodeError as error:
        problem = f"damaged or cut-off JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
        raise InputError(path, problem, line=error.lineno) from None
    except (RecursionError, ValueError) as error:
        raise InputError(path, f"unreadable JSON ({first_line(error)})", line=line) from None


def _check_titles(path: Path, titles: list[str], has_content: bool) -> None:
    if titles and not has_content:
        raise InputError(path, f"holds no JSON object, only {listed(titles, most=1)}")
    if titles:
        note(f"{path}: not read, as a title: {listed(titles)}")


def _read_document(path: Path) -> str:
    content = bytearray()
    try:
        for block in read_blocks(path):
            content += block
            if len(content) > MAX_DOCUMENT_BYTES:
                limit = f"{MAX_DOCUMENT_BYTES >> 20} MiB"
                raise InputError(path, f"is over the limit of {limit} for JSON; save it as .jsonl")
    except OSError as error:
        raise InputError(path, f"damaged or cut off ({first_line(error)})") from None
    return decode(bytes(content), path, 1).replace("\r\n", "\n").replace("\r", "\n")


def _values(text: str, at: int) -> Iterator[tuple[Any, int, bool]]:
    """Each top-level value or array item, where it starts, and whether it starts its line."""
    decoder, in_array = json.JSONDecoder(), False
    while True:
        previous, at = at, _skip_space(text, at)
        if at == len(text) and not in_array:
            return
        if text.startswith("]" if in_array else "[", at):
            in_array, at = not in_array, at + 1
            continue
        value, end = decoder.raw_decode(text, at)
        yield value, at, not in_array or "\n" in text[previous:at]
        at = _skip_space(text, end)
        if in_array and text.startswith(",", at):
            at += 1
        elif in_array and not text.startswith("]", at):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, at)


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
