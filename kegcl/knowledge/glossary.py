"""The store of headwords and their senses."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kegcl.artifacts import TableFormat
from kegcl.ragged import Ragged, offsets_from_lengths

_GLOSSARY = TableFormat(
    "glossary",
    1,
    pa.schema({"headword": pa.string(), "gloss": pa.string(), "refers_to": pa.string()}),
)
_SENSES_A_CHUNK = 100_000


class Sense(NamedTuple):
    """A gloss of a headword, or, with an empty gloss, a pointer to another headword."""

    headword: str
    gloss: str
    refers_to: str | None = None


def write_glossary(path: Path, senses: Iterable[Sense]) -> None:
    """Store senses in the order given, in constant memory."""
    rows = (sense._asdict() for sense in senses)
    chunks = iter(lambda: list(islice(rows, _SENSES_A_CHUNK)), [])
    _GLOSSARY.write(path, map(_GLOSSARY.from_rows, chunks))


class Glossary:
    """Senses by headword. Headwords are case-sensitive, as Wiktionary's are."""

    def __init__(self, path: Path) -> None:
        table, _ = _GLOSSARY.read(path)
        self._gloss = table["gloss"].combine_chunks()
        self._refers_to = table["refers_to"].combine_chunks()
        headwords = table["headword"].combine_chunks().dictionary_encode()
        entry = headwords.indices.to_numpy()
        self._entry = {word: index for index, word in enumerate(headwords.dictionary.to_pylist())}
        self._rows = Ragged(
            np.argsort(entry, kind="stable"), offsets_from_lengths(np.bincount(entry))
        )

    def senses(self, headword: str) -> list[Sense]:
        """Glossed senses in the source's order, each pointer replaced by what it points to."""
        return self._follow(headword, set())

    def _follow(self, headword: str, visited: set[str]) -> list[Sense]:
        if headword in visited or headword not in self._entry:
            return []
        visited.add(headword)
        senses = []
        for row in self._rows[self._entry[headword]].tolist():
            if target := self._refers_to[row].as_py():
                senses += self._follow(target, visited)
            else:
                senses.append(Sense(headword, self._gloss[row].as_py()))
        return senses
