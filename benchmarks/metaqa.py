"""Hits@1 on MetaQA, with open answers and the topic not marked, and the time of one answer.

Each hop has a fixed sample of a split, drawn evenly over its file.
"""

import csv
import gzip
import json
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Annotated, Any, Literal

import typer

import kegcl
from kegcl._runtime.stage import tune_memory
from kegcl.knowledge._spelling import plain_name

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

_Naming = Callable[[str], str]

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
    """Hits@1 if told the topic and the relations, taking any of their ends by chance.

    Films with one title are one node, and a question's answers are those of only one of them.
    """
    # What makes two names one node, and what makes a question's words name a node.
    readings: dict[str, tuple[_Naming, _Naming]] = {
        "as written": (str, str),
        "as kegcl joins them": (plain_name, plain_name),
        "with ids": (str, plain_name),
    }
    facts, samples = _facts(data), [scored_rows(data, hops, split, count) for hops in (1, 2, 3)]
    for label, (node, name) in readings.items():
        ends, called = defaultdict(set), defaultdict(set)
        for head, relation, tail in facts:
            ends[node(head), "movie", _ROLES[relation]].add(node(tail))
            ends[node(tail), _ROLES[relation].removesuffix("s"), "movie"].add(node(head))
            for each in (head, tail):
                called[name(each)].add(node(each))
        shares = [
            fmean(_right_share(row, called[name(row["topic"])], ends, name) for row in rows)
            for rows in samples
        ]
        print(f"{split}, 1 to 3 hops, names {label}: {', '.join(f'{at:.1%}' for at in shares)}")


@app.command()
def with_ids(data: Path, folder: Path) -> None:
    """Write the graph as tables of nodes and edges, so that The Trial and Trial stay two films."""
    facts = _facts(data)
    names = dict.fromkeys(end for head, _, tail in facts for end in (head, tail))
    ids = {name: f"m{at}" for at, name in enumerate(names)}
    tables: dict[str, list[tuple[str, ...]]] = {
        "nodes.csv": [("id", "name"), *zip(ids.values(), ids, strict=True)],
        "edges.csv": [("head", "relation", "tail"), *((ids[h], by, ids[t]) for h, by, t in facts)],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)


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


def _right_share(
    row: dict[str, Any], topics: set[str], ends: dict[tuple[str, str, str], set[str]], name: _Naming
) -> float:
    """Of the ends of the question's own route, which never leads back to its topic."""
    reached = topics
    for at, step in enumerate(pairwise(row["kind"].split("_to_"))):
        reached = {end for each in reached for end in ends[each, *step]} - (topics if at else set())
    right = set(map(name, row["answers"]))
    return fmean([name(end) in right for end in reached] or [0])


def _facts(data: Path) -> list[list[str]]:
    return [line.split("\t") for line in _lines(data / GRAPH)[1:]]


def _lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().splitlines()


def _sample(rows: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    return [rows[at * len(rows) // count] for at in range(count)] if count < len(rows) else rows


if __name__ == "__main__":
    app()
