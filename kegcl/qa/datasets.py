"""Data sets: which files hold their questions, and how those are split."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kegcl._lines import read_lines
from kegcl.errors import InputError
from kegcl.qa.question_files import QuestionRow, read_question_file
from kegcl.qa.questions import SPLITS, Question

_SplitRows = Iterator[tuple[str, QuestionRow]]


def read_dataset(
    dataset: str, folder: Path, *, passage_field: str | None = None
) -> tuple[list[Question], dict[str, int]]:
    """A data set's questions, each with its split, and the answer key by question id."""
    if not folder.is_dir():
        raise InputError(folder, f"sources.questions must be the folder of the {dataset} files")
    reader = {"csqa": _in_house_split, "obqa": _openbook_split}.get(dataset, _file_per_split)
    rows: dict[str, QuestionRow] = {}
    questions, answers = [], {}
    for split, row in reader(folder, passage_field):
        first = rows.setdefault(row.question.id, row)
        if first is not row:
            problem = f"id {row.question.id!r} is already used at {first.path}:{first.line}"
            raise InputError(row.path, problem, line=row.line)
        if row.answer is None:
            raise InputError(row.path, f"a {split} question needs an 'answerKey'", line=row.line)
        questions.append(replace(row.question, split=split))
        answers[row.question.id] = row.answer
    for split in SPLITS:
        if not any(question.split == split for question in questions):
            raise InputError(folder, f"holds no {split} questions")
    return questions, answers


def _file_per_split(folder: Path, passage_field: str | None, name: str = "{}.jsonl") -> _SplitRows:
    for split in SPLITS:
        for row in read_question_file(folder / name.format(split), passage_field=passage_field):
            yield split, row


def _openbook_split(folder: Path, passage_field: str | None) -> _SplitRows:
    """The official split, from the archive's own folder or any level below it."""
    # Only the "complete" files have fields, such as fact1, that could be a passage.
    part, name = ("Additional", "{}_complete.jsonl") if passage_field else ("Main", "{}.jsonl")
    places = (folder / above / part for above in ("", "Data", "OpenBookQA-V1-Sep2018/Data"))
    return _file_per_split(next(filter(Path.is_dir, places), folder), passage_field, name)


def _in_house_split(folder: Path, passage_field: str | None) -> _SplitRows:
    """CommonsenseQA's test answers are hidden, so the unlisted training questions stand in."""
    id_list = folder / "inhouse_split_qids.txt"
    listed = {line.strip(): number for number, line in read_lines(id_list)}
    official = folder / "train_rand_split.jsonl"
    rows = list(read_question_file(official, passage_field=passage_field))
    if unknown := listed.keys() - {row.question.id for row in rows}:
        first = min(unknown, key=listed.__getitem__)
        raise InputError(id_list, f"id {first!r} is not in {official.name}", line=listed[first])
    for row in rows:
        yield "train" if row.question.id in listed else "test", row
    for row in read_question_file(folder / "dev_rand_split.jsonl", passage_field=passage_field):
        yield "dev", row
