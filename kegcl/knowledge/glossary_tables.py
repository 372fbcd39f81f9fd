"""The reader of a user's own glossary: a table of term and definition."""

from collections.abc import Iterator
from pathlib import Path

from kegcl._progress import progress
from kegcl._reading.records import Columns
from kegcl._reading.tables import read_table
from kegcl.errors import InputError
from kegcl.knowledge.glossary import Sense
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS, term_text

MAX_DEFINITION_CHARACTERS = 10_000

_NAMES = {
    "term": ("term", "headword", "word", "concept", "name"),
    "definition": ("definition", "gloss", "description", "meaning"),
}
_COLUMNS = Columns(names=_NAMES, required=(*_NAMES,), unnamed_order=(*_NAMES,))


def read_glossary_table(path: Path) -> Iterator[Sense]:
    """A sense for each row, in the file's order. A header alone is an empty glossary."""
    if path.is_file() and not path.stat().st_size:
        raise InputError(path, "is empty; for no definitions, name data/empty-glossary.csv")
    terms: dict[str, None] = {}
    for record in progress(read_table(path, _COLUMNS), label="Glossary", unit="rows"):
        term = record.required_text(record.first(_NAMES["term"]), "term", limit=MAX_TERM_CHARACTERS)
        definition = record.required_text(
            record.first(_NAMES["definition"]), "definition", limit=MAX_DEFINITION_CHARACTERS
        )
        terms[term] = None
        yield Sense(term, definition)
    # Look-ups start in lower case, and so find "mRNA" and "Heart_Attack" however they were typed.
    for term in terms:
        if (plain := term_text(term).lower()) not in terms:
            yield Sense(plain, "", term)
