import json

import pytest

from kegcl.errors import KegclError
from kegcl.qa.datasets import read_dataset
from tests.factories import question


def line(id, answer="B", choices=("tea", "café"), labels="AB", **extra):
    listed = [{"label": label, "text": text} for label, text in zip(labels, choices, strict=False)]
    record = {"id": id, "question": {"stem": "Drink what?", "choices": listed}, "answerKey": answer}
    return json.dumps(record | extra, ensure_ascii=False) + "\n"


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def custom(folder, train):
    files = {"train.jsonl": train, "dev.jsonl": line("dev"), "test.jsonl": line("test")}
    return read_dataset("custom", write(folder, files))


@pytest.mark.parametrize(
    "train",
    [
        line("1"),
        "\ufeff" + line("1").replace("\n", "\r\n"),
        "\r \r" + line("1").replace("\n", "\r") + line("2"),
        "\n \n" + line("1").strip(),
        line(1, answer=" b ", choices=(" tea\u00a0", "cafe\u0301")),
        line("1").replace('"answerKey"', '"AnswerKey"').replace('"stem"', '"STEM"'),
    ],
    ids=["clean", "windows", "old mac", "blank lines", "loosely typed", "key case"],
)
def test_reads_a_question_however_it_was_saved(tmp_path, train):
    questions, answers = custom(tmp_path, train)
    assert questions[0] == question("Drink what?", ["tea", "café"], id="1", split="train")
    assert answers["1"] == 1


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (line("1"), r"id '1' is already used at .*train.jsonl:1"),
        (line("2", answer="C"), "answerKey 'C' is none of the labels A, B"),
        (line("2", answer=""), "a train question needs an 'answerKey'"),
        (line("2", labels="Aa"), "two choices share a label"),
        (line("2", choices=["tea"]), "a question needs at least 2 choices"),
        (line("2", choices=["tea", " "]), "'text' is missing or empty"),
        (line("2", question="Why?"), "'question' must be an object"),
        (line("2")[:40], "expected one whole JSON object"),
        (line("2").encode("latin-1"), "not UTF-8"),
    ],
)
def test_faults_name_their_line(tmp_path, second, message):
    second = second if isinstance(second, bytes) else second.encode()
    with pytest.raises(KegclError, match=f"train.jsonl:3: {message}"):
        custom(tmp_path, (line("1") + "\n").encode() + second)


def test_empty_split_is_refused(tmp_path):
    with pytest.raises(KegclError, match="no train questions"):
        custom(tmp_path, "")


def test_commonsenseqa_uses_the_in_house_split(tmp_path):
    files = {
        "train_rand_split.jsonl": line("a") + line("b") + line("c"),
        "dev_rand_split.jsonl": line("d"),
        "inhouse_split_qids.txt": "c\r\na\r\n",
    }
    questions, _ = read_dataset("csqa", write(tmp_path, files))
    assert [each.split for each in questions] == ["train", "test", "train", "dev"]
    with pytest.raises(KegclError, match=r"qids\.txt:2: id 'z' is not in"):
        read_dataset("csqa", write(tmp_path, {"inhouse_split_qids.txt": "a\nz\n"}))


def test_openbookqa_reads_a_passage_only_on_request(tmp_path):
    for split in ("train", "dev", "test"):
        content = line(split, fact1="Tea is a drink.")
        write(tmp_path / "Data/Main", {f"{split}.jsonl": content})
        write(tmp_path / "Data/Additional", {f"{split}_complete.jsonl": content})
    assert read_dataset("obqa", tmp_path)[0][0].passage is None
    assert read_dataset("obqa", tmp_path, passage_field="fact1")[0][0].passage == "Tea is a drink."
    with pytest.raises(KegclError, match="no 'fact2' field"):
        read_dataset("obqa", tmp_path, passage_field="fact2")
