"""Read Wiktionary into the glossary store."""

from pathlib import Path

from kegcl.knowledge.glossary import write_glossary
from kegcl.knowledge.wiktionary import read_wiktionary
from kegcl.params import Params
from stages import _stage


def main(params: Params) -> None:
    write_glossary(_stage.GLOSSARY, read_wiktionary(Path(params.sources.wiktionary)))


if __name__ == "__main__":
    _stage.run(main)
