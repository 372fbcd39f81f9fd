"""Reading `sources.corpus`: sentences or documents, as text files or in a table."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kegcl._io.reading.folders import cited_name, files_of
from kegcl._io.reading.lines import WORKBOOK_SUFFIXES, format_suffix, read_paragraphs
from kegcl._io.reading.records import Columns, clean_text
from kegcl._io.reading.tables import TABLE_SUFFIXES, read_table
from kegcl._runtime.messages import progress
from kegcl.errors import InputError, Place
from kegcl.params import _NO_CORPUS

#: A longer sentence is cut into pieces at its spaces.
MAX_SENTENCE_CHARACTERS = 600
#: Of a paragraph, or of a table's cell.
MAX_PASSAGE_CHARACTERS = 1_000_000

_NAMES = (
    "text",
    "sentence",
    "genericsentence",
    "fact",
    "contents",
    "content",
    "passage",
    "document",
    "body",
)
_COLUMNS = Columns(
    names={"text": _NAMES},
    required=("text",),
    fewest=1,
    reads=lambda _: False,
    remedy="name the column `text`, or save one sentence a line as .txt",
)
_NOT_TEXT = (
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".epub",
    ".html",
    ".htm",
    ".xml",
    ".zip",
    ".tar",
    ".tgz",
)
_MAY_BREAK = re.compile(r"[.?!][\"'\u201d\u2019)]* +\S")
_ENDS = re.compile(r"[.?!:][\"'\u201d\u2019)]*$")
_MARKDOWN = re.compile(r"(?:#{1,6}|[-*+>\u2022]|\d{1,3}[.)]) +")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class Sentence(NamedTuple):
    text: str
    file: str
    #: Where its passage starts: a line, or a row where the file has no lines.
    line: int

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}"


def configured_sentences(source: str) -> list[Sentence]:
    """Those of `sources.corpus`. Only its default may be empty."""
    path = Path(source)
    if path.as_posix().endswith(_NO_CORPUS) and not (path.exists() and path.stat().st_size):
        return []
    return read_corpus([path])


def read_corpus(paths: Sequence[Path]) -> list[Sentence]:
    """Each sentence once, where it is first found."""
    found: dict[str, Sentence] = {}
    for file in files_of(paths):
        name = cited_name(file, paths)
        for passage, place in progress(_passages(file), label="Corpus", unit="passages"):
            if len(passage) > MAX_PASSAGE_CHARACTERS:
                limit = f"{MAX_PASSAGE_CHARACTERS:,} characters"
                raise InputError(place, f"the paragraph is over the limit of {limit}")
            for text in _sentences(passage):
                if text not in found and any(map(str.isalnum, text)):
                    found[text] = Sentence(text, name, place.line or place.row or 1)
    if not found:
        raise InputError(paths[0], "holds no sentence")
    return list(found.values())


def _passages(path: Path) -> Iterator[tuple[str, Place]]:
    if (suffix := format_suffix(path)) in _NOT_TEXT:
        raise InputError(path, f"{suffix} is not read; save it as plain text")
    if suffix in (*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES):
        for record in read_table(path, _COLUMNS):
            if text := record.text(record.first(_NAMES), "the text", limit=MAX_PASSAGE_CHARACTERS):
                yield text, record.place
        return
    for paragraph in read_paragraphs(path):
        for number, text in _unwrapped([(at, clean_text(line)) for at, line in paragraph]):
            mark, quoted = _MARKDOWN.match(text), _QUOTED.fullmatch(text)
            text = text[mark.end() :] if mark else quoted[1].replace('""', '"') if quoted else text
            yield text, Place(path, number)


def _unwrapped(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A line goes on in the next only where the paragraph looks like prose that was wrapped."""
    width = max(len(text) for _, text in lines)
    is_prose = len(lines) <= 60 and 40 <= width <= 200 and _ENDS.search(lines[-1][1])
    goes_on, start, parts = False, 0, list[str]()
    for number, text in lines:
        if parts and not (goes_on and not _MARKDOWN.match(text)):
            yield start, " ".join(parts)
            parts = []
        start = start if parts else number
        parts.append(text)
        goes_on = bool(is_prose) and len(text) > 0.7 * width and not _ENDS.search(text)
    yield start, " ".join(parts)


def _sentences(passage: str) -> Iterator[str]:
    whole = [passage]
    if _MAY_BREAK.search(passage):
        whole = [each.text.strip() for each in _splitter()(_without_long_runs(passage)).sents]
    for text in whole:
        is_short = len(text) <= MAX_SENTENCE_CHARACTERS
        yield from [text] if is_short else textwrap.wrap(text, MAX_SENTENCE_CHARACTERS)


def _without_long_runs(text: str) -> str:
    """spaCy takes quadratic time over a run of symbols."""
    return re.sub(r"\S{200}(?=\S)", r"\g<0> ", text)


@cache
def _splitter() -> Any:
    import spacy

    splitter = spacy.blank("en")
    splitter.add_pipe("sentencizer")
    splitter.max_length = 2 * MAX_PASSAGE_CHARACTERS
    return splitter
