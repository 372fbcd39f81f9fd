"""Data sets: which files hold their questions, and how those are split."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from kegcl._io.reading.archives import unpacked
from kegcl._io.reading.lines import read_lines
from kegcl._io.reading.splits import hold_out, shares_to_hold_out, split_files, wording_ranks
from kegcl._io.reading.tables import LESSER_SUFFIXES, TABLE_SUFFIXES
from kegcl._runtime.messages import warn
from kegcl.errors import InputError, KegclError
from kegcl.params import QuestionParams
from kegcl.qa._data.questions import SPLITS, UNLABELLED, Question
from kegcl.qa._reading.question_files import QuestionRow, read_question_file, require_distinct_ids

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
        splits = [("", _in_house_split(_official_folder(dataset, source), params.passage_field))]
    elif dataset == "obqa":
        splits = [*_openbook_split(source, params).items()]
    else:
        files = _own_files(source, params.columns.answer_file if params.columns else None)
        given = _read_own_files(source, files, params)
        if all(row.answer is None for row in given["train"]):
            raise InputError(
                files["train"][0],
                "no question has an answer; training needs a column named 'answer', or the answer "
                "or answer_file of questions.columns (`kegcl predict` takes questions without one)",
            )
        splits = [*complete_splits(given, params).items()]
    questions, answers = joined_splits(splits)
    for split in ("train", "dev"):
        if not any(question.split == split for question in questions):
            raise InputError(source, f"holds no {split} questions with answers")
    return questions, answers


def joined_splits(
    splits: Iterable[tuple[str, list[QuestionRow]]],
) -> tuple[list[Question], dict[str, int]]:
    """The questions, each with its split unless it has no answer, and the answers by id."""
    rows = [_in_split(row, split) if split else row for split, each in splits for row in each]
    require_distinct_ids(rows)
    answers = {row.question.id: row.answer for row in rows if row.answer is not None}
    return [row.question for row in rows], answers


def complete_splits(given: _Splits, params: QuestionParams) -> _Splits:
    """Splits that are not given come out of the training questions."""
    splits = {each: given.get(each, []) for each in SPLITS}
    _warn_of_leaks(splits)
    shares = shares_to_hold_out(given, dev=params.dev_share, test=params.test_share)
    return splits | _hold_out(splits["train"], shares, params.split_seed)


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


def _read_own_files(source: Path, files: dict[str, list[Path]], params: QuestionParams) -> _Splits:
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

    return {split: [row for path in each for row in read(path)] for split, each in files.items()}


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
    if not shares or all(row.answer is None for row in rows):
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
    names = hold_out(
        wording_ranks(wordings, seed),
        shares,
        path=rows[0].place.path,
        what="questions with answers",
    )
    splits: _Splits = {split: [] for split in ("train", *shares)}
    for name, row in zip(names, rows, strict=True):
        splits[name].append(row)
    return splits
