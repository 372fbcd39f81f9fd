"""Reading a generated ConceptNet dump of 34 million gzipped rows, a tenth of them English."""

import gzip
import time
from collections import Counter
from pathlib import Path

import numpy as np
import typer
from pyarrow import csv

from benchmarks._processes import new_project, run_module
from kegcl._io.files import atomic_path

_ROWS, _ENGLISH_ROWS, _PIECES = 34_000_000, 3_400_000, 100
# Chosen so that the graph comes to about 800,000 concepts and 2.5 million edges.
_NEW_CONCEPTS, _SHARE_WITH_A_NEW_CONCEPT = 630_000, 0.7
_RELATION_SHARES = {
    "RelatedTo": 0.54,
    "Synonym": 0.09,
    "IsA": 0.06,
    "HasContext": 0.07,
    "FormOf": 0.13,
    "DerivedFrom": 0.11,
}


def main(data: Path, folder: Path) -> None:
    dump = folder.resolve() / "conceptnet.csv.gz"
    if not dump.exists():
        _generate(data, dump)
    start = time.perf_counter()
    reader = csv.open_csv(
        dump,
        csv.ReadOptions(autogenerate_column_names=True, block_size=1 << 22),
        csv.ParseOptions(delimiter="\t", quote_char=False),
    )
    rows = sum(batch.num_rows for batch in reader)
    bare = time.perf_counter() - start
    project = new_project(folder, {"sources": {"conceptnet": str(dump)}})
    cost = run_module("stages.read_graph", project)
    print(
        f"generated dump: {rows:,} rows, {dump.stat().st_size / 1e6:.0f} MB\n"
        f"read_graph {cost}; Arrow's reader alone {bare:.1f} s: "
        f"{cost.seconds / bare:.2f} times as long"
    )


def _generate(data: Path, dump: Path) -> None:
    random = np.random.default_rng(0)
    with gzip.open(data / "conceptnet/assertions-en.csv.gz", "rt", encoding="utf-8") as file:
        real = file.readlines()
    lines = (data / "conceptnet/raw-sample.csv").read_text("utf-8").splitlines()
    untouched = [line.split("\t") for line in lines]
    degree = Counter(end.split("/")[3] for line in real for end in line.split("\t")[2:4])
    english = real + _english_rows(degree, _ENGLISH_ROWS - len(real), untouched, random)
    foreign = [row for row in untouched if not row[2].startswith("/c/en/")]
    count = (_ROWS - _ENGLISH_ROWS) // _PIECES
    terms = sorted(random.choice(list(degree), count).tolist())
    others = "".join(
        _row(relation, f"{start[:5]}/{term}", end, details)
        for term, at in zip(terms, np.sort(random.integers(len(foreign), size=count)), strict=True)
        for _, relation, start, end, details in [foreign[at]]
    )
    # Rows in other languages are thrown away, so one compressed piece of them can be repeated.
    piece, size = gzip.compress(others.encode(), 6), _ENGLISH_ROWS // _PIECES
    with atomic_path(dump) as scratch, scratch.open("wb") as out:
        for start in range(0, _ENGLISH_ROWS, size):
            out.write(gzip.compress("".join(english[start : start + size]).encode(), 6) + piece)


def _english_rows(
    degree: Counter[str], count: int, untouched: list[list[str]], random: np.random.Generator
) -> list[str]:
    """Real concepts gain edges in proportion to those they have, so hubs grow as hubs."""
    real = np.array(list(degree), object)
    chances = np.array(list(degree.values())) / degree.total()
    new = random.choice(real, _NEW_CONCEPTS) + "_" + random.choice(real, _NEW_CONCEPTS, p=chances)
    heads, tails = random.choice(real, (2, count), p=chances)
    heads = np.where(
        random.random(count) < _SHARE_WITH_A_NEW_CONCEPT, random.choice(new, count), heads
    )
    relations = random.choice(list(_RELATION_SHARES), count, p=list(_RELATION_SHARES.values()))
    details = random.choice(np.array([row[4] for row in untouched], object), count)
    return sorted(
        _row(f"/r/{relation}", f"/c/en/{head}", f"/c/en/{tail}", detail)
        for relation, head, tail, detail in zip(relations, heads, tails, details, strict=True)
    )


def _row(relation: str, start: str, end: str, details: str) -> str:
    return f"/a/[{relation}/,{start}/,{end}/]\t{relation}\t{start}\t{end}\t{details}\n"


if __name__ == "__main__":
    typer.run(main)
