"""Hits@1 on MetaQA, with open answers and the topic not marked, and the time of one answer.

Each hop has a fixed sample of a split, drawn evenly over its file.
"""

import gzip
import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Annotated, Any, Literal

import typer

import kegcl
from kegcl._runtime.stage import tune_memory
from kegcl.knowledge._sources.graph_names import plain_name

GRAPH = "metaqa/graph.tsv.gz"
#: What the questions' types call each relation's tail.
_ROLES = {
    "directed_by": "director",
    "written_by": "writer",
    "starred_actors": "actor",
    "release_year": "year",
    "in_language": "language",
    "has_genre": "genre",
    "has_tags": "tags",
    "has_imdb_rating": "imdbrating",
    "has_imdb_votes": "imdbvotes",
}

app = typer.Typer()


@app.command()
def score(
    data: Path,
    model: str,
    split: Literal["dev", "test"] = "dev",
    count: int = 2000,
    hop: Annotated[list[int] | None, typer.Option()] = None,
    by_type: bool = False,
) -> None:
    """Choose on dev. Score test only for a final model."""
    tune_memory()
    answerer = kegcl.load(model, graph=data / GRAPH)
    for hops in hop or [1, 2]:
        rows = scored_rows(data, hops, split, count)
        found = kegcl.evaluate(answerer, rows)
        times = []
        for row in _sample(
            [
                each
                for each, made in zip(rows, found.predictions["prediction"].notna(), strict=True)
                if made
            ],
            20,
        ):
            start = time.perf_counter()
            answerer.answer(row["question"])
            times.append(time.perf_counter() - start)
        print(
            f"{hops} hop(s), {len(rows):,} {split} questions: Hits@1 {found.accuracy:.1%}; "
            f"a warm answer takes {median(times):.2f} s"
        )
        kinds = defaultdict(list)
        for row, correct in zip(rows, found.predictions["correct"], strict=True):
            kinds[row["kind"]].append(correct)
        for kind, marks in sorted(kinds.items()) if by_type else []:
            print(f"  {kind:<45}{fmean(marks):6.1%} of {len(marks)}")


@app.command()
def ceiling(data: Path, split: Literal["dev", "test"] = "test", count: int = 2000) -> None:
    """Hits@1 with 1 hop if told the topic and the relation, taking any of their ends by chance.

    Films with one title are one node, and a question's answers are those of only one of them.
    """
    facts = [line.split("\t") for line in _lines(data / GRAPH)[1:]]
    rows = scored_rows(data, 1, split, count)
    namings: dict[str, Callable[[str], str]] = {
        "as written": str,
        "as kegcl joins them": plain_name,
    }
    for label, name in namings.items():
        ends = defaultdict(set)
        for head, relation, tail in facts:
            ends[name(head), f"movie_to_{_ROLES[relation]}"].add(name(tail))
            ends[name(tail), f"{_ROLES[relation].removesuffix('s')}_to_movie"].add(name(head))
        shares = (
            fmean(end in map(name, row["answers"]) for end in ends[name(row["topic"]), row["kind"]])
            for row in rows
        )
        print(f"1 hop, {len(rows):,} {split} questions, names {label}: {fmean(shares):.1%}")


@app.command()
def training_file(data: Path, output: Path, count: int = 3000, hops: int = 2) -> None:
    """Write COUNT dev questions of each hop, none of which `score` takes from dev."""
    with output.open("w") as file:
        for each in range(1, hops + 1):
            for row in _sample(_rows(data, each, "dev", odd=True), count):
                print(json.dumps({key: row[key] for key in ("question", "answers")}), file=file)


def scored_rows(data: Path, hops: int, split: str, count: int) -> list[dict[str, Any]]:
    return _sample(_rows(data, hops, split), count)


def _rows(data: Path, hops: int, split: str, *, odd: bool = False) -> list[dict[str, Any]]:
    """Dev's odd rows are for training, and its even ones for choosing."""
    lines, kinds = (
        _lines(data / f"metaqa/{hops}-hop/qa_{split}{part}.txt.gz") for part in ("", "_qtype")
    )
    rows = [
        {
            "question": text.replace("[", "").replace("]", ""),
            "answers": answers.split("|"),
            "kind": kind,
            "topic": text.partition("[")[2].rpartition("]")[0],
        }
        for (text, answers), kind in zip((line.split("\t") for line in lines), kinds, strict=True)
    ]
    return rows[odd::2] if split == "dev" else rows


def _lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().splitlines()


def _sample(rows: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    return [rows[at * len(rows) // count] for at in range(count)] if count < len(rows) else rows


if __name__ == "__main__":
    app()
