"""The store of headwords and their senses."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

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


class SenseSource(Protocol):
    def listed_senses(self, headword: str) -> list[Sense]:
        """A headword's glosses and pointers, in the source's order."""


class RecordedSenses:
    """A source that remembers what it was asked and what it answered."""

    def __init__(self, source: SenseSource) -> None:
        self._source = source
        self._replies: dict[str, list[Sense]] = {}

    def listed_senses(self, headword: str) -> list[Sense]:
        if headword not in self._replies:
            self._replies[headword] = self._source.listed_senses(headword)
        return self._replies[headword]

    @property
    def senses(self) -> list[Sense]:
        return [sense for _, senses in sorted(self._replies.items()) for sense in senses]


def resolved_senses(headword: str, sources: Sequence[SenseSource]) -> list[Sense]:
    """A headword's glosses, each pointer replaced by those of the headword that it points to.

    Each headword's senses come from the first source that has any.
    """
    senses, visited, pending = [], set(), [Sense("", "", headword)]
    while pending:
        sense = pending.pop()
        if not (target := sense.refers_to):
            senses.append(sense)
        elif target not in visited:
            visited.add(target)
            listed = (source.listed_senses(target) for source in sources)
            pending += reversed(next(filter(None, listed), []))
    return senses


def write_glossary(path: Path, senses: Iterable[Sense]) -> None:
    """Store senses in the order given, in constant memory."""
    rows = iter(senses)
    chunks = iter(lambda: list(islice(rows, _SENSES_A_CHUNK)), [])
    columns = (zip(Sense._fields, zip(*chunk, strict=True), strict=True) for chunk in chunks)
    _GLOSSARY.write(path, (_GLOSSARY.table(dict(each)) for each in columns))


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

    def listed_senses(self, headword: str) -> list[Sense]:
        if headword not in self._entry:
            return []
        return [
            Sense(headword, self._gloss[row].as_py(), self._refers_to[row].as_py())
            for row in self._rows[self._entry[headword]].tolist()
        ]
