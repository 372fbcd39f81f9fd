"""Read Wiktionary, or a user's own glossary, into the glossary store."""

from pathlib import Path

from kegcl.knowledge.glossary import write_glossary
from kegcl.knowledge.glossary_tables import read_glossary_table
from kegcl.knowledge.wiktionary import is_wiktextract, read_wiktionary
from kegcl.params import Params
from stages import _stage


def main(params: Params) -> None:
    source = Path(params.sources.wiktionary)
    read = read_wiktionary if is_wiktextract(source) else read_glossary_table
    write_glossary(_stage.GLOSSARY, read(source))


if __name__ == "__main__":
    _stage.run(main)
