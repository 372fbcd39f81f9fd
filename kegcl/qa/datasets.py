"""Data sets: which files hold their questions, and how those are split."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from kegcl._notices import warn
from kegcl._reading.archives import unpacked
from kegcl._reading.lines import read_lines
from kegcl._reading.splits import hold_out, split_files
from kegcl._reading.tables import LESSER_SUFFIXES, TABLE_SUFFIXES
from kegcl.errors import InputError, KegclError
from kegcl.params import QuestionParams
from kegcl.qa.question_files import QuestionRow, read_question_file, require_distinct_ids
from kegcl.qa.questions import SPLITS, UNLABELLED, Question

_Splits = dict[str, list[QuestionRow]]
_OPENBOOK = "OpenBookQA-V1-Sep2018"
_ENOUGH_TO_SPLIT = 100


def read_dataset(
    dataset: str, source: Path, params: QuestionParams
) -> tuple[list[Question], dict[str, int]]:
    """A data set's questions, each with its split, and the answer key by question id."""
    if params.columns and dataset in ("csqa", "obqa"):
        raise KegclError(f"questions.columns is for your own files, but `dataset` is {dataset}")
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
    with ExitStack() as stack:
        if folder is None and archive.is_file():
            inner = f"{_OPENBOOK}/Data/{part}"
            members = [f"{inner}/{name.format(split)}" for split in SPLITS]
            folder = stack.enter_context(unpacked(archive, members, what="OpenBookQA")) / inner
        folder = folder or _official_folder("obqa", source)
        return {
            split: read_question_file(folder / name.format(split), passage_field=field)
            for split in SPLITS
        }


def _own_split(source: Path, params: QuestionParams) -> _Splits:
    """A file for each split, or one file. Splits without a file come out of the training file."""
    files = _own_files(source, params.columns.answer_file if params.columns else None)
    stems = Counter(_stem(path) for paths in files.values() for path in paths)

    def read(path: Path) -> list[QuestionRow]:
        prefix = _stem(path)
        if stems[prefix] > 1:  # as in train/part.csv and dev/part.csv, or quiz.dev.csv
            prefix = path.relative_to(source).with_suffix("").as_posix()
        return read_question_file(
            path,
            passage_field=params.passage_field,
            id_prefix=f"{prefix}-" if stems.total() > 1 else "",
            columns=params.columns,
        )

    splits = {each: [row for path in files.get(each, []) for row in read(path)] for each in SPLITS}
    _warn_of_leaks(splits)
    if all(row.answer is None for row in splits["train"]):
        raise InputError(
            files["train"][0],
            "no question has an answer; training needs a column named 'answer', or the answer or "
            "answer_file of questions.columns (`kegcl predict` takes questions without one)",
        )
    shares = {"dev": params.dev_share} if "dev" not in files else {}
    if files.keys() == {"train"}:
        shares["test"] = params.test_share
    return splits | _hold_out(splits["train"], shares, params.split_seed)


def _own_files(source: Path, answer_file: str | None) -> dict[str, list[Path]]:
    if source.is_dir():
        return split_files(
            source,
            TABLE_SUFFIXES,
            also=LESSER_SUFFIXES,
            is_companion=lambda path: bool(answer_file and path.match(answer_file)),
        )
    if answer_file:
        warn(
            f"DVC watches {source} and not its file of answers. To have a change there noticed, "
            "put both in a folder and name that in sources.questions"
        )
    return {"train": [source]}


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _wording(question: Question, *, with_passage: bool = True) -> list[Any]:
    return [question.passage if with_passage else None, question.text, sorted(question.choices)]


def _warn_of_leaks(splits: _Splits) -> None:
    trained = {str(_wording(row.question)).casefold(): row.place for row in splits["train"]}
    for split in ("dev", "test"):
        pairs = [
            (row, trained.get(str(_wording(row.question)).casefold())) for row in splits[split]
        ]
        if leaks := [(row.place, place) for row, place in pairs if place]:
            warn(
                f"{len(leaks):,} of {len(pairs):,} {split} questions are also training questions, "
                f"which inflates accuracy. The first is {leaks[0][0]}, the same as {leaks[0][1]}"
            )


def _hold_out(rows: list[QuestionRow], shares: dict[str, float], seed: int) -> _Splits:
    if not shares:
        return {}
    # Reading the passage must not move a question, unless little else tells the questions apart.
    answered = [row.question for row in rows if row.answer is not None]
    without, within = (
        len({str(_wording(each, with_passage=flag)) for each in answered}) for flag in (False, True)
    )
    with_passage = without < min(within / 2, _ENOUGH_TO_SPLIT)
    wordings = [
        None if row.answer is None else _wording(row.question, with_passage=with_passage)
        for row in rows
    ]
    names = hold_out(wordings, shares, seed, path=rows[0].place.path, what="questions with answers")
    splits: _Splits = {split: [] for split in ("train", *shares)}
    for name, row in zip(names, rows, strict=True):
        splits[name].append(row)
    return splits
