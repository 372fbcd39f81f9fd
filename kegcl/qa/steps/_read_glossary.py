"""The `read_glossary` stage."""

from pathlib import Path

from kegcl import paths
from kegcl.knowledge._sources import glossaries
from kegcl.knowledge.glossary import write_glossary
from kegcl.params import Params


def read_glossary(params: Params, project: Path = Path()) -> None:
    """Read Wiktionary, or a user's own glossary, into the glossary store."""
    write_glossary(
        project / paths.GLOSSARY,
        glossaries.read_glossary(Path(params.sources.wiktionary), params.knowledge),
    )
