"""The reader of Wiktextract's dump of Wiktionary."""

import re
import reprlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kegcl._io.reading.json_files import json_line_objects
from kegcl._io.reading.lines import decode, read_line_blocks, top_lines
from kegcl._io.reading.records import clean_text
from kegcl._runtime.messages import progress
from kegcl.errors import InputError
from kegcl.knowledge.glossary import Sense, _TaggedSense

_ENTRY = re.compile(r'\s*\{.*"(senses|lang_code|redirect)"\s*:')
# Starting at the key's rarest character makes the search several times as fast.
_ANY_LANGUAGE = r'_code"\s*:\s*"'
_ENGLISH = _ANY_LANGUAGE + r'\s*[eE][nN]\s*"'
# The labels of senses that everyday questions seldom mean.
_MARKS = {
    *("archaic", "dated", "historical", "obsolete", "rare", "uncommon", "nonstandard", "poetic"),
    *("dialectal", "dialect", "slang", "vulgar", "offensive", "derogatory", "misspelling"),
}


def is_wiktextract(path: Path) -> bool:
    """Whether a file is in the dump's format, and not a plain table of definitions."""
    return any(_ENTRY.match(line) for _, line in top_lines(path))


def read_wiktionary(path: Path) -> Iterator[Sense]:
    """Stream the English senses of a dump, plain or compressed, in the file's order."""
    found = False
    for record, place in json_line_objects(path, _possibly_english(path)):
        if "redirect" in record:
            continue
        try:
            senses = _senses(record) if _text(record["lang_code"]).lower() == "en" else []
        except KeyError as error:
            raise InputError(place, f"the entry has no {error} field") from None
        except TypeError as error:
            raise InputError(place, f"not a Wiktextract entry: {error}") from None
        found |= bool(senses)
        yield from senses
    if not found:
        raise InputError(path, "holds no English definition in Wiktextract's format")


def _possibly_english(path: Path) -> Iterator[tuple[int, str]]:
    """Most of the dump is whole lines that name other languages alone, and need no parsing."""
    blocks = progress(read_line_blocks(path), label="Wiktionary", unit="blocks of 8 MB")
    # Arrow searches one block, without the interpreter, while the one before is parsed.
    with ThreadPoolExecutor(1) as pool:
        searches = (pool.submit(_without_other_languages, *block) for block in blocks)
        for search, _ in pairwise(chain(searches, [None])):
            for number, raw in search.result() if search else ():
                if (line := decode(raw, path, number)).strip():
                    yield number, line


def _without_other_languages(first: int, lines: list[bytes]) -> list[tuple[int, bytes]]:
    column = pa.array(lines, pa.binary())
    other = pc.and_not(
        pc.match_substring_regex(column, _ANY_LANGUAGE), pc.match_substring_regex(column, _ENGLISH)
    )
    whole = pc.or_(pc.ends_with(column, "}\n"), pc.ends_with(column, "}\r\n"))
    kept = pc.indices_nonzero(pc.invert(pc.and_(other, whole))).to_pylist()
    return [(first + at, lines[at]) for at in kept]


def _senses(entry: dict[str, Any]) -> list[Sense]:
    headword, part = _text(entry["word"]), _text(entry.get("pos") or "").lower()
    senses: list[Sense] = []
    for sense in _items(entry, "senses"):
        # Parent senses come first, and one that ends in a colon only heads others.
        gloss = _text(glosses[-1]) if (glosses := _items(sense, "glosses")) else ""
        is_marked = any(_text(tag).lower() in _MARKS for tag in _items(sense, "tags"))
        if targets := _items(sense, "form_of") or _items(sense, "alt_of"):
            fields, own = (headword, "", _text(targets[0]["word"]) or None), gloss
        else:
            fields, own = (headword, gloss * (not gloss.endswith(":")), None), ""
        if any(fields[1:]):
            senses.append(_TaggedSense.of(*fields, part=part, own_gloss=own, is_marked=is_marked))
    return senses


def _items(record: Any, field: str) -> list[Any]:
    if not isinstance(record, dict):
        raise TypeError(f"expected an object, got {reprlib.repr(record)}")
    items = record.get(field) or []
    if not isinstance(items, list):
        raise TypeError(f"{field!r} must be a list")
    return items


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, got {reprlib.repr(value)}")
    return clean_text(value)
