import json
import zipfile
from collections import Counter

import pytest

from kegcl.errors import KegclError
from kegcl.qa._reading.datasets import read_dataset
from tests.factories import question_params, write_files


def lines(*ids, answer="B", **extra):
    def record(id):
        return {
            "id": id,
            "question": f"Drink {id}?",
            "choices": ["tea", "ale"],
            "answerKey": answer,
        }

    return "".join(json.dumps(record(id) | extra) + "\n" for id in ids)


def splits(source, dataset="custom", **params):
    questions, answers = read_dataset(dataset, source, question_params(**params))
    assert answers.keys() == {each.id for each in questions if each.split != "unlabelled"}
    return {each.id: each.split for each in questions}


def sizes(source, **params):
    return Counter(splits(source, **params).values())


def test_one_file_is_split_by_seed_and_not_by_row_order(tmp_path):
    write_files(tmp_path, {"a.jsonl": lines(*range(50)), "b.jsonl": lines(*range(49, -1, -1))})
    first = tmp_path / "a.jsonl"
    assert sizes(first, dev_share=0.2) == {"train": 35, "dev": 10, "test": 5}
    assert sizes(first, test_share=0) == {"train": 45, "dev": 5}
    assert splits(first) == splits(tmp_path / "b.jsonl") != splits(first, split_seed=1)


def test_copies_of_a_question_share_a_split(tmp_path):
    copies = "".join(lines(f"{n}a", f"{n}b", question=f"{n}?") for n in range(30))
    found = splits(write_files(tmp_path, {"quiz.jsonl": copies}))
    assert len(set(found.values())) == 3
    assert all(found[f"{n}a"] == found[f"{n}b"] for n in range(30))


def test_unlabelled_rows_are_kept_apart(tmp_path):
    write_files(tmp_path, {"q.jsonl": lines(1, 2, 3) + lines(4, answer="")})
    assert sizes(tmp_path / "q.jsonl") == dict.fromkeys(["train", "dev", "test", "unlabelled"], 1)


def test_folder_names_its_splits(tmp_path, capsys):
    files = {
        "train-00000-of-00002.jsonl": lines("a"),
        "train-00001-of-00002.jsonl": lines("b"),
        "Quiz_Validation.csv": "question,A,B,answer\n?,x,y,A\n",
        "test.jsonl": lines("c", answer=""),
        "extra.jsonl": lines("d"),
        "README.md": "",
    }
    found = splits(write_files(tmp_path, files))
    assert found == {"a": "train", "b": "train", "Quiz_Validation-row1": "dev", "c": "unlabelled"}
    assert "not read: 'README.md', 'extra.jsonl'" in capsys.readouterr().err


def test_missing_dev_file_comes_out_of_training(tmp_path):
    write_files(tmp_path, {"train.jsonl": lines(*range(20)), "test.jsonl": lines("t")})
    assert sizes(tmp_path) == {"train": 18, "dev": 2, "test": 1}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"train.jsonl": lines(1, 2), "dev.jsonl": lines(2)},
            "dev.jsonl:1: id '2' .*train.jsonl:2",
        ),
        ({"train.jsonl": lines(1), "dev.jsonl": lines(2, answer="")}, "no dev questions with"),
        ({"train.jsonl": lines(1), "train.csv": ""}, "train.csv is also the train split"),
        ({"train_dev.jsonl": "", "test.jsonl": ""}, "fits both train and dev"),
        ({"dev.jsonl": "", "test.jsonl": ""}, "holds no training file"),
        ({"q.jsonl": lines(1, 2)}, "2 distinct questions with answers are too few"),
        ({"q.jsonl": lines(1, 2, 3, answer="")}, "no question has an answer"),
    ],
)
def test_faults_of_a_data_set(tmp_path, files, message):
    with pytest.raises(KegclError, match=message):
        splits(write_files(tmp_path, files))


def test_commonsenseqa_uses_the_in_house_split(tmp_path):
    files = {
        "train_rand_split.jsonl": lines(*"abc"),
        "dev_rand_split.jsonl": lines("d"),
        "inhouse_split_qids.txt": "c\r\na\r\n",
    }
    found = splits(write_files(tmp_path, files), "csqa")
    assert found == {"a": "train", "b": "test", "c": "train", "d": "dev"}
    with pytest.raises(KegclError, match=r"qids\.txt:2: id 'z' is not in"):
        splits(write_files(tmp_path, {"inhouse_split_qids.txt": "a\nz\n"}), "csqa")
    with pytest.raises(KegclError, match="set `dataset: custom`"):
        splits(tmp_path / "dev_rand_split.jsonl", "csqa")


@pytest.mark.parametrize("source", ["", "OpenBookQA-V1-Sep2018.zip", "out/OpenBookQA-V1-Sep2018"])
def test_openbookqa_reads_a_passage_only_on_request(tmp_path, source):
    with zipfile.ZipFile(tmp_path / "OpenBookQA-V1-Sep2018.zip", "w") as archive:
        for split in ("train", "dev", "test"):
            for name in (f"Main/{split}", f"Additional/{split}_complete"):
                content = lines(split, fact1="Tea is a drink.")
                archive.writestr(f"OpenBookQA-V1-Sep2018/Data/{name}.jsonl", content)
        archive.extractall(tmp_path / "out")
    for field, passage in ((None, None), ("fact1", "Tea is a drink.")):
        questions, _ = read_dataset("obqa", tmp_path / source, question_params(passage_field=field))
        assert [(each.id, each.passage) for each in questions] == [
            (q.split, passage) for q in questions
        ]
        assert len(questions) == 3
