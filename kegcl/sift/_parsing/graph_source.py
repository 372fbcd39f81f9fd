"""Graphs for texts, from wherever `parsing.by` says. The stages and the commands share this."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kegcl._runtime.messages import progress
from kegcl._runtime.source_files import module_files
from kegcl.errors import KegclError, first_line
from kegcl.sift._data.tasks import Example
from kegcl.sift._graphs.parse_files import GivenParses
from kegcl.sift._graphs.parses import Arc, Parse, save_parses
from kegcl.sift.params import Parsing

if TYPE_CHECKING:
    from kegcl._runtime.hardware import Device
    from kegcl.sift._parsing.parser import Parser


class GraphSource:
    """`files`, if given, take the place of any parser. Either is loaded when first needed."""

    def __init__(
        self, params: Parsing, *, parser: Path, files: Path | None, device: "Device" = None
    ) -> None:
        self._device = device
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
        from kegcl.sift._parsing.parser import Parser

        return Parser.load(self._parser, device=self._device)


def cached_parses(examples: Sequence[Example], parser: Path) -> Path:
    """A file in the cache, made only if no run has parsed these texts with this parser."""
    from kegcl.sift._parsing.parser import Parser
    from kegcl.training.checkpoints import run_identity
    from kegcl.training.finished import FinishedRuns

    texts, name = _distinct_texts(examples), "parses.parquet"
    finished = FinishedRuns(module_files("kegcl.sift._parsing.parser"))
    folder = finished.folder(
        run_identity(texts, [parser], {}),
        lambda folder, _: save_parses(folder / name, Parser.load(parser).parse(texts)),
    )
    return folder / name


def _distinct_texts(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(text for each in examples for text in each.texts))


class SpacyParser:
    def __init__(self, pipeline: str) -> None:
        import spacy

        try:
            self._nlp = spacy.load(pipeline, exclude=["ner", "lemmatizer"])
        except OSError as error:
            raise KegclError(f"parsing.spacy_pipeline: {first_line(error)}") from None
        if "parser" not in self._nlp.pipe_names:
            raise KegclError(f"parsing.spacy_pipeline: {pipeline} has no parser")

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        documents = progress(self._nlp.pipe(texts), label="Parsing", unit="texts", total=len(texts))
        return [
            Parse(
                each.text,
                [(word.idx, word.idx + len(word)) for word in each],
                [Arc(word.head.i, word.i, word.dep_) for word in each if word.head.i != word.i],
                [word.i for word in each if word.head.i == word.i],
            )
            for each in documents
        ]
