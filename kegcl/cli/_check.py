"""`kegcl check`: every source, read and shown as it was understood."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import Any

from kegcl._io.reading.folders import files_of
from kegcl._runtime.messages import note
from kegcl.knowledge._sources.corpora import read_corpus
from kegcl.knowledge._sources.glossaries import read_glossary
from kegcl.knowledge._sources.graphs import _read_graph, graph_summary
from kegcl.knowledge.graph import Fact
from kegcl.knowledge.terms import term_text
from kegcl.params import _NO_CORPUS, Params
from kegcl.qa._data.questions import SPLITS, UNLABELLED, Question
from kegcl.qa._modeling.warm_start import starting_folder
from kegcl.qa._reading.official_files import is_placed_by_hand, official_files
from kegcl.qa._reading.preflight import _checked_questions

_ROWS, _WIDTH = 3, 200
#: A graph or glossary above this takes minutes, and is read to its end only on request.
_QUICK_BYTES = 200 << 20


def source_lines(params: Params, *, whole: bool) -> Iterator[str]:
    """Raises for the first fault."""
    read = _checked_questions(params)
    starting_folder(params)
    _note_limits_of_temporary_runs(params)
    if read:
        yield from _question_lines(params.sources.questions, *read)
    else:
        yield f"Questions: {params.sources.questions} is yet to be downloaded."
    for title, key, lines in (
        ("Graph", "conceptnet", _graph),
        ("Glossary", "wiktionary", _glossary),
        *[("Corpus", "corpus", _corpus)] * (params.sources.corpus != _NO_CORPUS),
    ):
        path = Path(getattr(params.sources, key))
        if not all(file.path.exists() for file in official_files(params, key)):
            yield f"{title}: {path} is yet to be downloaded."
        elif (
            size := sum(each.stat().st_size for each in files_of([path]))
        ) > _QUICK_BYTES and not whole:
            yield f"{title}: {path} has {size >> 20:,} MiB, and is not read here without --whole."
        else:
            summary, *rows = lines(path, params)
            yield f"{title}: {path} has {summary}."
            yield from (f"  {_short(row)}" for row in rows)


def _question_lines(
    source: str, questions: list[Question], answers: dict[str, Any]
) -> Iterator[str]:
    counts = Counter(each.split for each in questions)
    sizes = ", ".join(f"{counts[each]:,} {each}" for each in (*SPLITS, UNLABELLED) if counts[each])
    yield f"Questions: {source} has {sizes}."
    for each in questions[:_ROWS]:
        yield f"  {_short(each.id)} ({each.split}): {_short(each.text)}"
        if each.passage:
            yield f"    passage: {_short(each.passage)}"
        if not each.choices:
            yield f"    no choices; answers: {_short(' | '.join(answers.get(each.id, ['none'])))}"
        for at, (label, text) in enumerate(zip(each.labels, each.choices, strict=True)):
            yield f"    {'✓' if answers.get(each.id) == at else ' '} {label}  {_short(text)}"


def _graph(path: Path, params: Params) -> list[str]:
    graph, facts = _read_graph([path], params.knowledge)
    rows = (
        Fact(term_text(row["head"]), row["relation"], term_text(row["tail"]), row["weight"])
        for row in facts.slice(0, _ROWS).to_pylist()
    )
    return [graph_summary(graph), *map(str, rows)]


def _glossary(path: Path, params: Params) -> list[str]:
    senses = (each for each in read_glossary(path, params.knowledge) if each.gloss)
    first = list(islice(senses, _ROWS))
    terms = Counter(each.headword for part in (first, senses) for each in part)
    summary = f"{terms.total():,} definitions of {len(terms):,} terms"
    return [summary, *(f"{each.headword}: {each.gloss}" for each in first)]


def _corpus(path: Path, _: Params) -> list[str]:
    sentences = read_corpus([path])
    return [f"{len(sentences):,} sentences", *(each.text for each in sentences[:_ROWS])]


def _note_limits_of_temporary_runs(params: Params) -> None:
    runs = "`dvc exp run` with --temp or --queue"
    if not str(Path.cwd()).isascii():
        note(
            f"{runs} fails in DVC when a project's path is not all ASCII, as {Path.cwd()} is not. "
            "Plain runs work; for those, move the project"
        )
    for key, path in params.sources:
        by_hand = [file.path for file in official_files(params, key) if is_placed_by_hand(file)]
        is_hidden = Path(path).is_relative_to("data/raw") and not official_files(params, key)
        if by_hand or is_hidden:
            outcome = "download it again" if by_hand else "not find it"
            note(
                f"{runs} does not copy {(by_hand or [path])[0]}, and will {outcome}. Move it out "
                f"of the project, and give its whole path in sources.{key}"
            )


def _short(text: str) -> str:
    return (
        text if len(text) <= _WIDTH else shorten(text[:_WIDTH], _WIDTH - 9, placeholder="") + " …"
    )
