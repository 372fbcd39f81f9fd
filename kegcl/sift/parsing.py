"""Graphs for texts, from wherever `parsing.by` says. The stages and the commands share this."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kegcl._source_files import source_files
from kegcl.sift._spacy_trees import SpacyParser
from kegcl.sift.params import Parsing
from kegcl.sift.parse_files import GivenParses
from kegcl.sift.parses import Parse, save_parses
from kegcl.sift.tasks import Example

if TYPE_CHECKING:
    from kegcl.sift.parser import Parser


class GraphSource:
    """`files`, if given, take the place of any parser. Either is loaded when first needed."""

    def __init__(self, params: Parsing, *, parser: Path, files: Path | None) -> None:
        self._params, self._parser, self._files = params, parser, files

    def parse(self, examples: Sequence[Example]) -> dict[str, Parse]:
        """By text, each distinct one parsed once."""
        if not (texts := _distinct_texts(examples)):
            return {}
        if isinstance(source := self._source, GivenParses):
            place = {text: each.place for each in reversed(examples) for text in each.texts}
            return {text: source.parse(text, Path(place[text])) for text in texts}
        return dict(zip(texts, source.parse(texts), strict=True))

    @cached_property
    def _source(self) -> "GivenParses | SpacyParser | Parser":
        if self._files:
            return GivenParses(self._files, enhanced=self._params.enhanced)
        if self._params.by == "spacy":
            return SpacyParser(self._params.spacy_pipeline)
        from kegcl.sift.parser import Parser

        return Parser.load(self._parser)


def cached_parses(examples: Sequence[Example], parser: Path) -> Path:
    """A file in the cache, made only if no run has parsed these texts with this parser."""
    from kegcl.sift.parser import Parser
    from kegcl.training.checkpoints import run_identity
    from kegcl.training.finished import FinishedRuns

    texts, name = _distinct_texts(examples), "parses.parquet"
    finished = FinishedRuns(source_files("kegcl/sift/parser.py", Path()).values())
    folder = finished.folder(
        run_identity(texts, [parser], {}),
        lambda folder, _: save_parses(folder / name, Parser.load(parser).parse(texts)),
    )
    return folder / name


def _distinct_texts(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(text for each in examples for text in each.texts))
