"""Reading a generated Wiktextract dump of 10 million entries and 21 GB, a seventh of it English."""

import gzip
import json
import random
import time
from itertools import islice
from pathlib import Path

import pyarrow as pa
import typer

from benchmarks._processes import new_project, run_module

_ENTRIES_A_PIECE, _BYTES_AN_ENTRY, _ENGLISH_SHARE = 100_000, 2_100, 1 / 7
_BULKY_FIELDS = ["forms", "sounds", "etymology_templates", "head_templates", "categories"]


def main(data: Path, folder: Path, pieces: int = 100) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    piece, dump = _piece(data), folder.resolve() / "wiktextract.jsonl.gz"
    project = new_project(folder, {"sources": {"wiktionary": str(dump)}})
    # Two sizes show whether memory grows. The reader keeps nothing, so a piece can be repeated.
    for count in (max(1, pieces // 10), pieces):
        with dump.open("wb") as out:
            out.writelines([piece] * count)
        start = time.perf_counter()
        with pa.input_stream(dump) as stream:
            size = sum(map(len, iter(lambda: stream.read(1 << 20), b"")))
        bare = time.perf_counter() - start
        cost = run_module("stages.read_glossary", project)
        print(
            f"generated dump: {size / 1e9:.1f} GB, {dump.stat().st_size / 1e9:.2f} GB packed\n"
            f"read_glossary {cost}; unpacking alone {bare:.1f} s: "
            f"{cost.seconds / bare:.2f} times as long"
        )
    dump.unlink()


def _piece(data: Path) -> bytes:
    """Real glosses, padded with real entries' other fields, among kaikki.org's own lines."""
    chance = random.Random(0)
    real = [
        line
        for path in sorted(data.glob("wiktionary/samples/kaikki-*.jsonl"))
        for line in path.read_text("utf-8").splitlines()
    ]
    padding = [
        (field, item, len(json.dumps(item, ensure_ascii=False).encode()))
        for entry in map(json.loads, real)
        for field in _BULKY_FIELDS
        for item in entry.get(field, [])
    ]
    lines = real * 20
    with gzip.open(data / "wiktionary/wiktionary-en.jsonl.gz", "rt", encoding="utf-8") as file:
        for line in islice(file, _ENTRIES_A_PIECE - len(lines)):
            entry: dict[str, list] = {}
            room, at = (
                chance.expovariate(1 / (_BYTES_AN_ENTRY - 450)),
                chance.randrange(len(padding)),
            )
            while room > 0:
                field, item, size = padding[at % len(padding)]
                entry.setdefault(field, []).append(item)
                room, at = room - size, at + 1
            language = {} if chance.random() < _ENGLISH_SHARE else {"lang_code": "fr"}
            lines.append(json.dumps(entry | json.loads(line) | language, ensure_ascii=False))
    chance.shuffle(lines)
    return gzip.compress("".join(f"{line}\n" for line in lines).encode(), 6)


if __name__ == "__main__":
    typer.run(main)
