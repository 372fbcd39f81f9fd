"""The store of headwords and their senses."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl._io.ragged import Ragged, offsets_from_lengths

# Version 1 has the first three columns alone.
_GLOSSARY = TableFormat(
    "glossary",
    2,
    pa.schema(
        dict.fromkeys(["headword", "gloss", "refers_to", "part", "own_gloss"], pa.string())
        | {"is_marked": pa.bool_()}
    ),
)
_SENSES_A_CHUNK = 100_000


class Sense(NamedTuple):
    """A gloss of a headword, or, with an empty gloss, a pointer to another headword."""

    headword: str
    gloss: str
    refers_to: str | None = None


class _TaggedSense(Sense):
    """A sense with what else its source says. It unpacks and compares as a plain one."""

    #: The part of speech, as Wiktextract names it: noun, verb, adj, adv, name, ...
    part: str = ""
    #: A pointer's own words, such as "Abbreviation of ...".
    own_gloss: str = ""
    #: Whether it is labelled as obsolete, slang or the like.
    is_marked: bool = False

    @classmethod
    def of(cls, *fields: Any, **tags: Any) -> "_TaggedSense":
        sense = cls(*fields)
        sense.__dict__ = tags
        return sense


def _tagged(sense: Sense) -> _TaggedSense:
    return sense if isinstance(sense, _TaggedSense) else _TaggedSense(*sense)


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

    Each headword's senses come from the first source that has any. A pointer keeps to its part of
    speech, and stands for itself where no pointer leads anywhere.
    """
    senses: list[Sense] = []
    dangling: list[Sense] = []
    visited, pending = set(), [_TaggedSense("", "", headword)]
    while pending:
        sense = pending.pop()
        if not (target := sense.refers_to):
            senses.append(sense)
        elif (target, "") not in visited and (target, sense.part) not in visited:
            visited.add((target, sense.part))
            found = next(filter(None, (source.listed_senses(target) for source in sources)), [])
            listed = list(map(_tagged, found))
            listed = [each for each in listed if each.part == sense.part != ""] or listed
            pending += (_marked(each) if sense.is_marked else each for each in reversed(listed))
            if not listed and sense.own_gloss:
                dangling.append(_TaggedSense.of(sense.headword, sense.own_gloss, part=sense.part))
    return senses or dangling


def _marked(sense: _TaggedSense) -> _TaggedSense:
    return _TaggedSense.of(*sense, **vars(sense) | {"is_marked": True})


def write_glossary(path: Path, senses: Iterable[Sense]) -> None:
    """Store senses in the order given, in constant memory."""
    rows = map(attrgetter(*_GLOSSARY.schema.names), map(_tagged, senses))
    chunks = iter(lambda: list(islice(rows, _SENSES_A_CHUNK)), [])
    columns = (zip(_GLOSSARY.schema.names, zip(*each, strict=True), strict=True) for each in chunks)
    _GLOSSARY.write(path, (_GLOSSARY.table(dict(each)) for each in columns))


class Glossary:
    """Senses by headword. Headwords are case-sensitive, as Wiktionary's are."""

    def __init__(self, path: Path) -> None:
        table, _ = _GLOSSARY.read(path)
        self._senses = table.drop_columns("headword").to_struct_array().combine_chunks()
        self._found = lru_cache(1 << 15)(self._find)
        headwords = table["headword"].combine_chunks().dictionary_encode()
        entry = headwords.indices.to_numpy()
        self._entry = {word: index for index, word in enumerate(headwords.dictionary.to_pylist())}
        self._rows = Ragged(
            np.argsort(entry, kind="stable"), offsets_from_lengths(np.bincount(entry))
        )

    def listed_senses(self, headword: str) -> list[Sense]:
        return list(self._found(headword)) if headword in self._entry else []

    def _find(self, headword: str) -> list[Sense]:
        rows = self._senses.take(self._rows[self._entry[headword]]).to_pylist()
        return [_TaggedSense.of(headword, r.pop("gloss"), r.pop("refers_to"), **r) for r in rows]
