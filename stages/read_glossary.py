"""Read Wiktionary, or a user's own glossary, into the glossary store."""

from pathlib import Path

from kegcl import paths
from kegcl.knowledge.glossary import write_glossary
from kegcl.knowledge.glossary_sources import read_glossary
from kegcl.params import Params
from stages import _stage


def main(params: Params) -> None:
    write_glossary(paths.GLOSSARY, read_glossary(Path(params.sources.wiktionary), params.knowledge))


if __name__ == "__main__":
    _stage.run(main)
