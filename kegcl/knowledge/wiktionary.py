"""The reader of Wiktextract's dump of Wiktionary."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kegcl._lines import read_json_lines
from kegcl._progress import progress
from kegcl.errors import InputError
from kegcl.knowledge.glossary import Sense


def read_wiktionary(path: Path) -> Iterator[Sense]:
    """Stream the English senses of a dump, plain or compressed, in the file's order."""
    found = False
    for number, record in progress(read_json_lines(path), label="Wiktionary", unit="entries"):
        if "redirect" in record:
            continue
        try:
            senses = _senses(record) if _text(record["lang_code"]).lower() == "en" else []
        except KeyError as error:
            raise InputError(path, f"the entry has no {error} field", line=number) from None
        except TypeError as error:
            raise InputError(path, f"not a Wiktextract entry: {error}", line=number) from None
        found |= bool(senses)
        yield from senses
    if not found:
        raise InputError(path, "holds no English definition in Wiktextract's format")


def _senses(entry: dict[str, Any]) -> list[Sense]:
    headword = _text(entry["word"])
    senses = []
    for sense in _items(entry, "senses"):
        if targets := _items(sense, "form_of") or _items(sense, "alt_of"):
            senses.append(Sense(headword, "", _text(targets[0]["word"])))
        elif glosses := _items(sense, "glosses"):
            # Parent senses come first, and one that ends in a colon only heads others.
            gloss = _text(glosses[-1])
            if gloss and not gloss.endswith(":"):
                senses.append(Sense(headword, gloss))
    return [sense for sense in senses if sense.gloss or sense.refers_to]


def _items(record: Any, field: str) -> list[Any]:
    if not isinstance(record, dict):
        raise TypeError(f"expected an object, got {record!r:.40}")
    items = record.get(field) or []
    if not isinstance(items, list):
        raise TypeError(f"{field!r} must be a list")
    return items


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, got {value!r:.40}")
    return " ".join(unicodedata.normalize("NFC", value).split())
