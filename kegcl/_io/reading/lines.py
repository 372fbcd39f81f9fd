"""Numbered lines of UTF-8 files, compressed or not."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import islice
from pathlib import Path

import pyarrow as pa

from kegcl.errors import InputError, first_line

MAX_LINE_BYTES = 16 << 20
#: How many lines of title may stand above a file's content.
MAX_TITLE_LINES = 20
#: In a row. A sheet that was saved to its last row has half as many.
MAX_EMPTY_LINES = 1 << 21
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
COMPRESSION_SUFFIXES = tuple(_CODECS)
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
# Large, because the unpacking thread waits for the interpreter twice for each block.
_BLOCK_BYTES = 8 << 20


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(path, "is a folder, not a file" if path.is_dir() else "no such file")


def format_suffix(path: Path) -> str:
    """The suffix that names the format: .csv for Facts.CSV.gz."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSION_SUFFIXES else suffix


def top_lines(path: Path) -> list[tuple[int, str]]:
    """Enough lines to reach past a title, and tell the file's format by. Parquet has none."""
    if format_suffix(path) in (".parquet", *WORKBOOK_SUFFIXES):
        return []
    return list(islice(read_lines(path), MAX_TITLE_LINES + 1))


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its ending and its number."""
    previous = 0
    for number, raw in read_byte_lines(path):
        if not raw.isspace() and (line := decode(raw, path, number)).strip():
            yield (previous := number), line
        else:
            check_gap(path, previous, number)


def check_gap(path: Path, previous: int, number: int) -> None:
    """Call this at an empty line, with the last line that had content."""
    if number - previous > MAX_EMPTY_LINES:
        problem = f"more empty lines in a row than the limit of {MAX_EMPTY_LINES:,}"
        raise InputError(path, problem, line=previous + 1)


def read_paragraphs(path: Path) -> Iterator[list[tuple[int, str]]]:
    """Yield each run of numbered lines that blank lines part from the next."""
    paragraph: list[tuple[int, str]] = []
    for number, line in read_lines(path):
        if paragraph and number > paragraph[-1][0] + 1:
            yield paragraph
            paragraph = []
        paragraph.append((number, line))
    if paragraph:
        yield paragraph


def decode(raw: bytes, path: Path, number: int) -> str:
    """The text of bytes that start at line `number`."""
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = number + raw.count(b"\n", 0, error.start)
        raise InputError(path, "not UTF-8 text; save the file as UTF-8", line=line) from None


def read_byte_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield every line, with its ending and its number."""
    for first, lines in read_line_blocks(path):
        yield from enumerate(lines, first)


def read_line_blocks(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    """Yield all lines, some megabytes at a time, each time with the number of the first."""
    count, last = 0, b""
    try:
        for block in read_blocks(path):
            # The last line may go on in the next block, if only with the LF of a CRLF.
            *lines, last = _split_lines(last + block)
            # Any other line lies within the block, and so within the limit.
            if len(lines[0] if lines else last) > MAX_LINE_BYTES:
                problem = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
                raise InputError(path, problem, line=count + 1)
            yield count + 1, lines
            count += len(lines)
    except OSError as error:
        problem = f"damaged or cut off at or after this line ({first_line(error)})"
        raise InputError(path, problem, line=count + 1) from None
    if last:
        yield count + 1, [last]


def _split_lines(text: bytes) -> list[bytes]:
    # readlines is several times as fast, but knows only LF.
    return text.splitlines(keepends=True) if b"\r" in text else BytesIO(text).readlines()


def open_unpacked(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression=_CODECS.get(path.suffix.lower()))


def read_blocks(path: Path) -> Iterator[bytes]:
    """A file's unpacked bytes. A thread unpacks the next block while the caller works."""
    require_file(path)
    with open_unpacked(path) as stream, ThreadPoolExecutor(1) as reader:
        pending = reader.submit(stream.read, _BLOCK_BYTES)
        while block := pending.result():
            pending = reader.submit(stream.read, _BLOCK_BYTES)
            yield block
