"""Reading `sources.wiktionary`, which is a Wiktextract dump or a user's own table."""

from collections.abc import Iterable
from pathlib import Path

from kegcl.knowledge.glossary import Sense
from kegcl.knowledge.glossary_tables import read_glossary_table
from kegcl.knowledge.wiktionary import is_wiktextract, read_wiktionary
from kegcl.params import KnowledgeParams


def read_glossary(path: Path, params: KnowledgeParams | None = None) -> Iterable[Sense]:
    """`params` says which of a table's columns is which."""
    is_table = params and params.columns and (params.columns.term or params.columns.definition)
    if not is_table and is_wiktextract(path):
        return read_wiktionary(path)
    return read_glossary_table(path, params)
