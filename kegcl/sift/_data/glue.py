"""The readers of GLUE's tasks and diagnostics and of HANS, in their official layouts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kegcl._io.reading.archives import unpacked
from kegcl._io.reading.lines import read_lines
from kegcl._io.reading.records import Columns, Record, field_key, label_key
from kegcl._io.reading.tables import read_table
from kegcl.errors import InputError
from kegcl.sift._data.fields import MAX_TEXT_CHARACTERS, example_id, label_text
from kegcl.sift._data.tasks import Example, Task

_BINARY, _ENTAILS = ("0", "1"), ("entailment", "not_entailment")
_THREE_WAY = ("contradiction", "entailment", "neutral")
_PAIR = ("sentence1", "sentence2")
MRPC_FILES = ("msr_paraphrase_train.txt", "msr_paraphrase_test.txt", "mrpc_dev_ids.tsv")
CATEGORIES = ("Predicate-Argument Structure", "Logic", "Lexical Semantics", "Knowledge")


class Layout(NamedTuple):
    folder: str
    texts: tuple[str, ...]
    label: str
    classes: tuple[str, ...]
    metrics: tuple[str, ...] = ("accuracy",)
    archive: str = ""

    @property
    def archive_name(self) -> str:
        return f"{self.archive or self.folder}.zip"


LAYOUTS = {
    "cola": Layout("CoLA", ("sentence",), "label", _BINARY, ("matthews", "accuracy")),
    "sst2": Layout("SST-2", ("sentence",), "label", _BINARY),
    "mrpc": Layout("MRPC", ("1string", "2string"), "quality", _BINARY, ("accuracy", "f1")),
    "stsb": Layout("STS-B", _PAIR, "score", (), ("pearson", "spearman")),
    "qqp": Layout(
        "QQP", ("question1", "question2"), "isduplicate", _BINARY, ("accuracy", "f1"), "QQP-clean"
    ),
    "mnli": Layout("MNLI", _PAIR, "goldlabel", _THREE_WAY),
    "qnli": Layout("QNLI", ("question", "sentence"), "label", _ENTAILS, archive="QNLIv2"),
    "rte": Layout("RTE", _PAIR, "label", _ENTAILS),
    "wnli": Layout("WNLI", _PAIR, "label", _BINARY),
    "sample": Layout("", _PAIR, "label", _THREE_WAY),
}
#: Those whose labels HANS and the diagnostics share.
INFERENCE_TASKS = ("mnli", "rte", "sample")


def read_glue(name: str, source: Path) -> Task:
    """`source` is the task's folder or its archive, or a folder that holds either."""
    layout, files = LAYOUTS[name], _split_files(name)
    folder = _child(source, layout.folder) or source
    archive = source if source.is_file() else _child(source, layout.archive_name)
    if archive and not _child(folder, "train.tsv"):
        train, dev, *others = (f"{layout.folder}/{file}" for file in files.values())
        with unpacked(archive, [train, dev], optional=others, what=layout.folder) as scratch:
            examples = [
                each._replace(place=each.place.replace(str(scratch), str(archive)))
                for each in _examples(name, scratch / layout.folder)
            ]
    else:
        examples = list(_examples(name, folder))
    for split in ("train", "dev"):
        if not any(each.split == split for each in examples):
            raise InputError(source, f"holds no examples of {name} in a {files[split]}")
    return Task(examples, list(layout.classes), list(layout.metrics))


def read_in_layout(name: str, path: Path) -> list[Example]:
    """One file, read as the task's own are. No examples where it does not begin like them."""
    if name not in LAYOUTS or path.suffix.lower() not in (".tsv", ".txt"):
        return []
    for split in ("test", "dev"):  # CoLA's differ
        examples = (
            _example(record, LAYOUTS[name], split, row)._replace(
                id=example_id(record, row), split=""
            )
            for row, record in enumerate(_records(path, LAYOUTS[name], split, name == "cola"))
        )
        try:
            first = next(examples)
        except (InputError, StopIteration):
            continue
        return [first, *examples]
    return []


def read_hans(source: Path) -> list[Example]:
    """`source` is the file, or a folder with it alone. An empty folder gives no examples."""
    layout = Layout("", _PAIR, "goldlabel", ("entailment", "non-entailment"))
    return [
        _example(each, layout, "hans", row)._replace(groups=[_cell(each, "heuristic").lower()])
        for path in _lone_table(source)
        for row, each in enumerate(_records(path, layout, "hans", others=["heuristic"]))
    ]


def read_diagnostics(source: Path) -> list[Example]:
    """`source` is as for `read_hans`."""
    layout = Layout("", ("premise", "hypothesis"), "label", _THREE_WAY)
    columns = list(map(field_key, CATEGORIES))
    return [
        _example(each, layout, "diagnostics", row)._replace(
            groups=[name for name in CATEGORIES if _optional_cell(each, field_key(name))]
        )
        for path in _lone_table(source)
        for row, each in enumerate(_records(path, layout, "diagnostics", others=columns))
    ]


def _lone_table(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    if len(files := sorted(source.glob("[!.]*"))) > 1:
        raise InputError(source, f"holds {len(files)} files; name the one to read")
    return files


def _examples(name: str, folder: Path) -> Iterator[Example]:
    if name == "mrpc" and _child(folder, MRPC_FILES[0]) and not _child(folder, "train.tsv"):
        yield from _original_mrpc(folder)
        return
    for split, file in _split_files(name).items():
        if path := _child(folder, file):
            for row, record in enumerate(_records(path, LAYOUTS[name], split, name == "cola")):
                yield _example(record, LAYOUTS[name], split, row)


def _split_files(name: str) -> dict[str, str]:
    if name != "mnli":
        return {split: f"{split}.tsv" for split in ("train", "dev", "test")}
    return {
        "train": "train.tsv",
        **{split: f"{split}_matched.tsv" for split in ("dev", "test")},
        **{split: f"{split}.tsv" for split in ("dev_mismatched", "test_mismatched")},
    }


def _child(folder: Path, name: str) -> Path | None:
    return next((path for path in folder.glob("*") if path.name.lower() == name.lower()), None)


def _records(
    path: Path, layout: Layout, split: str, headerless: bool = False, others: Sequence[str] = ()
) -> Iterator[Record]:
    is_test = split.startswith("test")
    required = (*layout.texts, *others, *([] if is_test else [layout.label]))
    order = ("source", "label", "mark", "sentence") if headerless and not is_test else ()
    names = {name: (name,) for name in required}
    return read_table(
        path, Columns(names=names, required=required, unnamed_order=order, verbatim=True)
    )


def _example(record: Record, layout: Layout, split: str, row: int) -> Example:
    label = label_text(record, record.fields.get(layout.label), regression=not layout.classes)
    if label is None and not split.startswith("test"):
        raise record.error(f"{layout.label} is missing or empty")
    if label and layout.classes and (label := label_key(label)) not in layout.classes:
        raise record.error(
            f"{layout.label} must be one of {', '.join(layout.classes)}, got {label!r:.40}"
        )
    # An empty text is legal: QQP has some.
    texts = [_optional_cell(record, column) for column in layout.texts]
    return Example(str(row), split, texts, label, [], str(record.place))


def _original_mrpc(folder: Path) -> Iterator[Example]:
    """Microsoft's two files, and GLUE's list of the training pairs that are its dev set."""
    train, test, listed = (_child(folder, name) or folder / name for name in MRPC_FILES)
    dev, layout = {tuple(line.split()) for _, line in read_lines(listed)}, LAYOUTS["mrpc"]
    for row, record in enumerate(_records(train, layout, "train", others=["1id", "2id"])):
        is_dev = (_cell(record, "1id"), _cell(record, "2id")) in dev
        yield _example(record, layout, "dev" if is_dev else "train", row)
    for row, record in enumerate(_records(test, layout, "test")):
        yield _example(record, layout, "test", row)


def _cell(record: Record, column: str) -> str:
    return record.required_text(record.fields.get(column), column, limit=MAX_TEXT_CHARACTERS)


def _optional_cell(record: Record, column: str) -> str:
    return record.text(record.fields.get(column), column, limit=MAX_TEXT_CHARACTERS) or ""
