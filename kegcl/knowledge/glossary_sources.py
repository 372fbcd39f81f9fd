"""Reading `sources.wiktionary`, which is a Wiktextract dump or a user's own table."""

from collections.abc import Iterable
from pathlib import Path

from kegcl.knowledge.glossary import Sense
from kegcl.knowledge.glossary_tables import read_glossary_table
from kegcl.knowledge.wiktionary import is_wiktextract, read_wiktionary


def read_glossary(path: Path) -> Iterable[Sense]:
    return read_wiktionary(path) if is_wiktextract(path) else read_glossary_table(path)
