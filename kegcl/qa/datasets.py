"""Data sets: which files hold their questions, and how those are split."""

import hashlib
import json
import re
import sys
import tempfile
import zipfile
import zlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from kegcl._reading.lines import format_suffix, read_lines
from kegcl._reading.splits import SPLIT_WORDS
from kegcl._reading.tables import TABLE_SUFFIXES
from kegcl.errors import InputError, first_line
from kegcl.params import QuestionParams
from kegcl.qa.question_files import QuestionRow, read_question_file, require_distinct_ids
from kegcl.qa.questions import SPLITS, UNLABELLED, Question

_Splits = dict[str, list[QuestionRow]]
_OPENBOOK = "OpenBookQA-V1-Sep2018"


def read_dataset(
    dataset: str, source: Path, params: QuestionParams
) -> tuple[list[Question], dict[str, int]]:
    """A data set's questions, each with its split, and the answer key by question id."""
    if dataset == "csqa":
        rows = _in_house_split(_official_folder(dataset, source), params.passage_field)
    else:
        read = _openbook_split if dataset == "obqa" else _own_split
        rows = [
            _in_split(row, split) for split, each in read(source, params).items() for row in each
        ]
    require_distinct_ids(rows)
    for split in ("train", "dev"):
        if not any(row.question.split == split for row in rows):
            raise InputError(source, f"holds no {split} questions with answers")
    answers = {row.question.id: row.answer for row in rows if row.answer is not None}
    return [row.question for row in rows], answers


def _in_split(row: QuestionRow, split: str) -> QuestionRow:
    split = UNLABELLED if row.answer is None else split
    return row._replace(question=replace(row.question, split=split))


def _official_folder(dataset: str, source: Path) -> Path:
    if not source.is_dir():
        problem = f"`dataset: {dataset}` needs the folder of its official files"
        raise InputError(source, f"{problem}; for your own questions, set `dataset: custom`")
    return source


def _in_house_split(folder: Path, passage_field: str | None) -> list[QuestionRow]:
    """CommonsenseQA's test answers are hidden, so the unlisted training questions stand in."""
    id_list = folder / "inhouse_split_qids.txt"
    listed = {line.strip(): number for number, line in read_lines(id_list)}
    official = folder / "train_rand_split.jsonl"
    rows = read_question_file(official, passage_field=passage_field)
    if unknown := listed.keys() - {row.question.id for row in rows}:
        first = min(unknown, key=listed.__getitem__)
        raise InputError(id_list, f"id {first!r} is not in {official.name}", line=listed[first])
    dev = read_question_file(folder / "dev_rand_split.jsonl", passage_field=passage_field)
    return [
        *(_in_split(row, "train" if row.question.id in listed else "test") for row in rows),
        *(_in_split(row, "dev") for row in dev),
    ]


def _openbook_split(source: Path, params: QuestionParams) -> _Splits:
    """The official split, from the archive, a folder that holds it, or any level of it unpacked."""
    # Only the "complete" files have fields, such as fact1, that could be a passage.
    field = params.passage_field
    part, name = ("Additional", "{}_complete.jsonl") if field else ("Main", "{}.jsonl")
    archive = source if source.suffix == ".zip" else source / f"{_OPENBOOK}.zip"
    places = (source / above / part for above in ("", "Data", f"{_OPENBOOK}/Data"))
    folder = next(filter(Path.is_dir, places), None)
    with tempfile.TemporaryDirectory() as scratch:
        if folder is None and archive.is_file():
            inner = f"{_OPENBOOK}/Data/{part}"
            _unpack(archive, [f"{inner}/{name.format(split)}" for split in SPLITS], scratch)
            folder = Path(scratch, inner)
        folder = folder or _official_folder("obqa", source)
        return {
            split: read_question_file(folder / name.format(split), passage_field=field)
            for split in SPLITS
        }


def _unpack(archive: Path, members: list[str], folder: str) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(folder, members)
    except (KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(archive, f"not OpenBookQA's whole archive ({first_line(error)})") from None


def _own_split(source: Path, params: QuestionParams) -> _Splits:
    """A file for each split, or one file. Splits without a file come out of the training file."""
    files = _split_files(source) if source.is_dir() else {"train": [source]}
    several = sum(map(len, files.values())) > 1
    splits = {
        split: [
            row
            for path in files.get(split, [])
            for row in read_question_file(
                path,
                passage_field=params.passage_field,
                id_prefix=f"{path.name.partition('.')[0]}-" if several else "",
            )
        ]
        for split in SPLITS
    }
    if all(row.answer is None for row in splits["train"]):
        raise InputError(
            files["train"][0],
            "no question has an answer; training needs a column named 'answer' "
            "(`kegcl predict` takes questions without one)",
        )
    shares = {"dev": params.dev_share} if "dev" not in files else {}
    if files.keys() == {"train"}:
        shares["test"] = params.test_share
    return splits | _hold_out(splits["train"], shares, params.split_seed)


def _split_files(folder: Path) -> dict[str, list[Path]]:
    tables = [
        path
        for path in sorted(folder.iterdir())
        if format_suffix(path) in TABLE_SUFFIXES and not path.name.startswith((".", "~"))
    ]
    if len(tables) == 1:
        return {"train": tables}
    files: dict[str, list[Path]] = defaultdict(list)
    for path in tables:
        words = set(re.findall("[a-z]+", path.name.lower()))
        named = [split for split in SPLITS if words & SPLIT_WORDS[split]]
        if len(named) > 1:
            raise InputError(path, f"its name fits both {named[0]} and {named[1]}; rename it")
        if not named:
            print(f"{path} is not read: its name has no train, dev or test.", file=sys.stderr)
            continue
        shards = files[named[0]]
        if shards and shards[0].suffixes != path.suffixes:
            raise InputError(path, f"{shards[0].name} is also the {named[0]} split; remove one")
        shards.append(path)
    if "train" not in files:
        raise InputError(folder, "holds no training file, such as train.csv or train.jsonl")
    return files


def _hold_out(rows: list[QuestionRow], shares: dict[str, float], seed: int) -> _Splits:
    """Split by a seeded hash of the wording: row order plays no part, and copies stay together."""
    if not shares:
        return {}
    hashes = [_wording_hash(row.question, seed) for row in rows]
    ranked = sorted(
        {each for each, row in zip(hashes, rows, strict=True) if row.answer is not None}
    )
    names = [
        split
        for split, share in shares.items()
        if share
        for _ in range(max(1, round(share * len(ranked))))
    ]
    if len(names) >= len(ranked):
        problem = f"{len(ranked)} distinct questions with answers are too few to split"
        raise InputError(rows[0].place.path, problem)
    held = dict(zip(ranked, names, strict=False))
    splits: _Splits = {split: [] for split in ("train", *shares)}
    for each, row in zip(hashes, rows, strict=True):
        splits[held.get(each, "train")].append(row)
    return splits


def _wording_hash(question: Question, seed: int) -> bytes:
    wording = [seed, question.passage, question.text, sorted(question.choices)]
    return hashlib.sha256(json.dumps(wording).encode()).digest()
