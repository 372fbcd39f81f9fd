"""Graphs for texts, from wherever `parsing.by` says. The stages and the commands share this."""

from collections.abc import Sequence
from pathlib import Path

from kegcl._project.imports import source_files
from kegcl.sift.params import Parsing
from kegcl.sift.parse_files import GivenParses
from kegcl.sift.parses import Parse, save_parses
from kegcl.sift.spacy_trees import SpacyParser
from kegcl.sift.tasks import Example


def parse_examples(
    examples: Sequence[Example], params: Parsing, *, parser: Path, files: Path | None
) -> dict[str, Parse]:
    """By text, each distinct one parsed once. `files`, if given, take the place of any parser."""
    place = {text: each.place for each in reversed(examples) for text in each.texts}
    if not (texts := _distinct_texts(examples)):
        return {}
    if files:
        given = GivenParses(files, enhanced=params.enhanced)
        parses = [given.parse(text, Path(place[text])) for text in texts]
    elif params.by == "spacy":
        parses = SpacyParser(params.spacy_pipeline).parse(texts)
    else:
        from kegcl.sift.parser import Parser

        parses = Parser.load(parser).parse(texts)
    return dict(zip(texts, parses, strict=True))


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
