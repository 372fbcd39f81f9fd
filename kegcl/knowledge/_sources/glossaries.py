"""Reading `sources.wiktionary`: a Wiktextract dump, or a table of term and definition."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from kegcl._io.reading.records import Columns, Record, column_key
from kegcl._io.reading.tables import read_table
from kegcl._runtime.messages import listed, note, progress, warn
from kegcl.errors import InputError
from kegcl.knowledge._sources.wiktionary import is_wiktextract, read_wiktionary
from kegcl.knowledge.glossary import Sense, _TaggedSense
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS, term_text
from kegcl.params import KnowledgeParams, _KnowledgeColumns

MAX_DEFINITION_CHARACTERS = 10_000

_NAMES = {
    "term": ("term", "headword", "word", "concept", "name"),
    "definition": ("definition", "gloss", "description", "meaning"),
}
_VAGUE_NAMES = ("concept", "description")
_POS_NAMES = ("pos", "partofspeech")
_HEADER_WORD = re.compile(
    rf"({'|'.join(chain(*_NAMES.values()))}|keyword|key|entry|lemma|phrase|title|entity|label|id"
    r"|abbreviation|acronym|explanation|def|desc|sense|summary|text|value|front|back)s?"
)
_PARTS = {"n": "noun", "v": "verb", "a": "adj", "adjective": "adj", "r": "adv", "adverb": "adv"}
_REMEDY = (
    "say which column is which in knowledge.columns, by name or position, "
    "such as {term: 1, definition: 2}"
)
_ROWS_TO_JUDGE = 100


def read_glossary(path: Path, params: KnowledgeParams | None = None) -> Iterable[Sense]:
    """`params` says which of a table's columns is which."""
    is_table = params and params.columns and (params.columns.term or params.columns.definition)
    if not is_table and is_wiktextract(path):
        return read_wiktionary(path)
    return read_glossary_table(path, params)


def read_glossary_table(path: Path, params: KnowledgeParams | None = None) -> Iterator[Sense]:
    """A sense for each row, in the file's order. A header alone is an empty glossary."""
    if path.is_file() and not path.stat().st_size:
        raise InputError(path, "is empty; for no definitions, name data/empty-glossary.csv")
    given = (params and params.columns) or _KnowledgeColumns()
    senses = _senses(path, _columns(given))
    first = list(islice(senses, _ROWS_TO_JUDGE))
    if not (given.term or given.definition):
        _check_order(path, first)
    terms: dict[str, None] = {}
    for sense in progress(chain(first, senses), label="Glossary", unit="rows"):
        terms[sense.headword] = None
        yield sense
    # These find "mRNA" and "Heart_Attack" however they were typed.
    for term in terms:
        if (plain := term_text(term).lower()) not in terms:
            yield Sense(plain, "", term)


def _columns(given: _KnowledgeColumns) -> Columns:
    own = {role: (column_key(at),) for role in _NAMES if (at := getattr(given, role))}
    usual = {r: tuple(n for n in names if (n,) not in own.values()) for r, names in _NAMES.items()}
    return Columns(
        names=usual | own | {"pos": _POS_NAMES},
        required=(*_NAMES,),
        unnamed_order=() if own else (*_NAMES,),
        header=given.glossary_header,
        is_header=_is_header,
        reads=lambda _: False,
        remedy=_REMEDY,
        header_key="glossary_header",
    )


def _senses(path: Path, columns: Columns) -> Iterator[Sense]:
    for at, record in enumerate(read_table(path, columns)):
        if not at:
            _check_columns(record, columns)
        term, definition, part = map(record.first, columns.names.values())
        part = part.strip(" .").lower() if isinstance(part, str) else ""
        yield _TaggedSense.of(
            record.required_text(term, "term", limit=MAX_TERM_CHARACTERS),
            record.required_text(definition, "definition", limit=MAX_DEFINITION_CHARACTERS),
            part=_PARTS.get(part, part),
        )


def _is_header(keys: list[str]) -> bool:
    is_usual = any(key in names for key in keys for names in _NAMES.values())
    return is_usual or all(map(_HEADER_WORD.fullmatch, keys))


def _check_order(path: Path, senses: list[Sense]) -> None:
    """An idiom or a diagnosis may be longer than its definition, but it is no sentence."""
    longer = [each for each in senses if len(each.headword.split()) > len(each.gloss.split())]
    sentences = [each for each in longer if each.headword.endswith(".") > each.gloss.endswith(".")]
    if 2 * len(longer) > len(senses):
        problem = f"the terms look like definitions, such as {longer[0].headword!r:.60}"
        if 2 * len(sentences) > len(senses):
            raise InputError(path, f"{problem}; {_REMEDY}")
        warn(f"{path}: {problem}. If they are, {_REMEDY}")


def _check_columns(record: Record, columns: Columns) -> None:
    fits = {role: [n for n in names if n in record.fields] for role, names in columns.names.items()}
    for role, names in fits.items():
        if len(names) > 1 and names[0] in _VAGUE_NAMES:
            raise record.error(f"the columns {listed(names)} could each be the {role}; {_REMEDY}")
    read = {"", *(names[0] for names in fits.values() if names)}
    if unread := [key for key in record.fields if key not in read]:
        note(f"{record.place.path}: columns not read: {listed(unread, most=12)}")
