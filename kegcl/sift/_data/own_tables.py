"""The reader of a user's own table of one or two texts and a label."""

from collections.abc import Iterator
from pathlib import Path

from kegcl._io.reading.labels import check_labels
from kegcl._io.reading.records import Columns, field_key, label_key
from kegcl._io.reading.splits import (
    hold_out,
    shares_to_hold_out,
    split_files,
    split_name,
    wording_ranks,
)
from kegcl._io.reading.tables import LESSER_SUFFIXES, TABLE_SUFFIXES, read_table
from kegcl._runtime.messages import note
from kegcl.errors import InputError, KegclError
from kegcl.sift._data.fields import ID_COLUMNS, MAX_TEXT_CHARACTERS, example_id, label_text
from kegcl.sift._data.tasks import Example, Task
from kegcl.sift.params import Table

MAX_CLASSES = 1_000

_FIRST = ("text", "text1", "texta", "sentence1", "premise", "question1", "question", "sentence")
_SECOND = ("text2", "textb", "textpair", "sentence2", "hypothesis", "question2", "sentence")
_LABEL = ("label", "goldlabel", "class", "score", "target")


def read_own_task(source: Path, params: Table) -> Task:
    """One file, with a `split` column or without, or a folder with a file for each split."""
    files = (
        split_files(source, TABLE_SUFFIXES, also=LESSER_SUFFIXES)
        if source.is_dir()
        else {"": [source]}
    )
    examples = [
        each._replace(split=each.split or split * (len(files) > 1))
        for split, paths in files.items()
        for path in paths
        for each in read_texts(path, params, labelled=split != "test")
    ]
    examples, spellings = _without_hidden_labels(examples), dict[str, str]()
    for each in examples:
        if len(each.texts) != len(examples[0].texts):
            raise KegclError(f"{each.place}: has not as many texts as {examples[0].place}")
        if each.label and not params.regression:
            spellings.setdefault(label_key(each.label), each.label)
            if len(spellings) > MAX_CLASSES:
                problem = f"more labels than the limit of {MAX_CLASSES:,}"
                raise KegclError(f"{each.place}: {problem}; for numbers, set table.regression")
    if not params.regression and len(spellings) < 2:
        raise InputError(source, f"needs at least two different labels, has {len(spellings)}")
    examples = [
        each._replace(
            split=split, label=each.label and spellings.get(label_key(each.label), each.label)
        )
        for each, split in zip(examples, _splits(source, examples, params), strict=True)
    ]
    if not params.regression:
        check_labels(source, ((each.split, each.label) for each in examples))
    metrics = ["pearson", "spearman"] if params.regression else ["accuracy", "matthews"]
    return Task(examples, [spellings[key] for key in sorted(spellings)], metrics)


def read_texts(path: Path, params: Table, *, labelled: bool) -> Iterator[Example]:
    """Without `labelled`, the column of labels may be missing. Their cells always may be empty."""
    given = [(field_key(name),) for name in params.text_columns]
    first, second = (*given, (), ())[:2] if given else (_FIRST, _SECOND)
    label = (field_key(params.label_column),) if params.label_column else _LABEL
    names = {first[0]: first, label[0]: label, "split": ("split",)} | (
        {second[0]: second} if second else {}
    )
    required = (first[0], *(second[:1] if given else ()), *label[:labelled])
    columns = Columns(
        names=names,
        required=required,
        anchored=(*second[:1], "split"),
        fewest=1,
        reads=ID_COLUMNS.__contains__,
        remedy="name the columns in table.text_columns and table.label_column",
    )
    row = -1
    for row, record in enumerate(read_table(path, columns)):
        one = next(name for name in first if name in record.fields)
        other = [name for name in second if name in record.fields and name != one][:1]
        if labelled and not (row or given or other):
            _mention_unread(path, one, record.fields.keys() - {"", "split", *label, *ID_COLUMNS})
        yield Example(
            id=example_id(record, row),
            split=split_name(record, record.fields.get("split")) or "",
            texts=[
                record.required_text(record.fields[name], name, limit=MAX_TEXT_CHARACTERS)
                for name in (one, *other)
            ],
            label=label_text(record, record.first(label), regression=params.regression),
            groups=[],
            place=str(record.place),
        )
    if row < 0:
        raise InputError(path, "holds no examples")


def _mention_unread(path: Path, text: str, columns: set[str]) -> None:
    """One of them may be the second text of a pair."""
    if unread := ", ".join(sorted(columns - {text})):
        reading = f"reading single texts from {text}, and not {unread:.200}"
        note(f"{path}: {reading}. For pairs, set table.text_columns.")


def _without_hidden_labels(examples: list[Example]) -> list[Example]:
    """Hugging Face's data sets give -1 to a whole split whose labels are not public."""
    shown = {each.split for each in examples if each.label and label_key(each.label) != "-1"}
    return [
        each if each.split in shown or each.split in ("", "train") else each._replace(label=None)
        for each in examples
    ]


def _splits(source: Path, examples: list[Example], params: Table) -> list[str]:
    """Splits that nothing names come out of the training examples."""
    named = {each.split for each in examples if each.label} - {""}
    shares = shares_to_hold_out(named, dev=params.dev_share, test=params.test_share)
    wordings = [
        each.texts if each.label and each.split in ("", "train") else None for each in examples
    ]
    held = hold_out(
        wording_ranks(wordings, params.split_seed), shares, path=source, what="labelled texts"
    )
    return [
        "unlabelled" if each.label is None else split if wording else each.split
        for each, wording, split in zip(examples, wordings, held, strict=True)
    ]
