"""What a file's columns and answers mean: read rightly, said aloud, or refused."""

import csv
import io
import json
from collections import Counter

import pandas as pd
import pytest
from ruamel.yaml import YAML

from kegcl.errors import KegclError
from kegcl.qa._reading.datasets import read_dataset
from kegcl.qa._reading.question_files import read_question_file
from tests.factories import CASES, question_params, write_files
from tests.imports import ROOT

QUESTIONS = CASES / "questions"


def right_choices(path, **options):
    rows = read_question_file(path, **options)
    return [None if row.answer is None else row.question.choices[row.answer] for row in rows]


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.mark.parametrize(
    ("name", "expected", "notice"),
    [
        ("text-answer-is-a-letter.csv", ["honey", "C", "O", "B", "eggs"], ""),
        ("text-answer-is-a-number.csv", ["honey", "3", "2", "eggs"], ""),
        ("text-answer-is-an-article.jsonl", ["Paris", "a"], ""),
        ("null-answer.jsonl", ["ice", "a cork"], ""),
        ("context.jsonl", ["it burns", "it freezes"], "questions.passage_field"),
        ("premise-from-zero.jsonl", ["The water boiled.", "It broke."], "passage: 'premise'"),
        ("premise-ambiguous.jsonl", ["It was empty and cold."], "counted from 1"),
        ("multi-line-cell.csv", ["They are fruit"], "read as one cell"),
        ("letter-prefixes.jsonl", ["milk", "milk"], "starts with its label"),
        ("forty-choices.jsonl", ["c0", "c33"], ""),
    ],
)
def test_answers_name_the_choices_that_were_meant(capsys, name, expected, notice):
    assert right_choices(QUESTIONS / name) == expected
    said = capsys.readouterr().err
    assert notice in said if notice else not said


def test_columns_go_on_beyond_z():
    (row,) = read_question_file(QUESTIONS / "thirty-columns.csv")
    assert row.question.choices == [f"c{at}" for at in range(30)]


@pytest.mark.parametrize("name", ["UPPER.CSV.GZ", "large-unused-cell.csv.gz"])
def test_valid_files_are_read(name):
    assert read_question_file(QUESTIONS / name)


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("no-header.csv", {"question": 1, "choices": [2, 3, 4, 5], "answer": 6}, ["honey", "eggs"]),
        ("distractors.csv", {"distractors": ["distractor1", "distractor2", 5]}, ["honey"]),
        (
            "other-names.jsonl",
            {"choices": ["opa", "opb", "opc", "opd"], "answer": "cop", "answers_are": "from 1"},
            ["heart"],
        ),
        (
            "goal.jsonl",
            {"question": "goal", "choices": ["sol1", "sol2"], "answer_file": "*-labels.lst"},
            ["Hang it in the sun."],
        ),
        ("answers-column.csv", {"answer": "Answers"}, ["a1"]),
    ],
)
def test_named_columns_read_what_is_otherwise_refused_with_the_remedy(name, columns, expected):
    with pytest.raises(KegclError, match=r"questions\.columns or --columns"):
        read_question_file(QUESTIONS / name)
    assert right_choices(QUESTIONS / name, columns=columns) == expected


MED = {"question": "Which vitamin?", "options": {"A": "C", "B": "D", "C": "K"}}


@pytest.mark.parametrize(
    ("records", "columns", "expected"),
    [
        ([MED | {"answer": "C", "answer_idx": "A"}], None, ["C"]),
        ([MED | {"answer": "K", "answer_idx": 2}], None, ["K"]),
        ([MED | {"answerKey": "C"}], None, ["K"]),
        ([MED | {"answer": "C"}], {"answers_are": "texts"}, ["C"]),
        ([MED | {"answer": "C"}], {"answers_are": "Labels"}, ["K"]),
        ([MED | {"answer": "A", "label": "science"}], None, ["C"]),
        ([MED | {"answer": None, "label": "science"}], None, [None]),
        (
            [MED | {"answer": "A", "label": None}, MED | {"answer": None, "label": "B"}],
            None,
            ["C", "D"],
        ),
        ([MED | {"answer": "A"}, MED | {"label": "B"}], None, ["C", "D"]),
    ],
)
def test_other_columns_or_the_user_settle_a_doubt(tmp_path, records, columns, expected):
    path = write_files(tmp_path, {"q.jsonl": lines(*records)}) / "q.jsonl"
    assert right_choices(path, columns=columns) == expected


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("question,A,B,C,answer\n?,C,D,K,C\n", None, ":2: .*label or the choice's text; set"),
        ("question,A,B,C,answer\n?,x,y,z,A\n?,x,y,z,y\n?,C,D,K,C\n", None, ":4: .*in one way"),
        ("question,A,B,answer\n?,x,y,2\n", {"answers_are": "from 0"}, ":2: .*a position from 0"),
        ("Question,One,Two,Answer\n?,x,y,A\n", {"question": 1, "choices": [2, 3]}, "like a header"),
        ("ask,no1,no2\n?,x,y\n", {"question": 1, "choices": [2, 3]}, "like a header"),
        ("?,x,y\n", {"question": 1, "choices": [2, 9]}, "has no column 9"),
        ("question,A,B\n?,x,y\n", {"id": "uid"}, "no row has a 'uid' field"),
        ("question,A,B\n?,x,y\n", {"choices": ["A", "a"]}, "'a' is given twice"),
        ("question,A,B\n?,x,y\n", {"choises": "A"}, "did you mean choices"),
        ("question,A,B\n?,x,y\n", {"question": 0}, "position from 1"),
        ("question,A,B\n?,x,y\n", {"answer_file": "two.lst"}, "more answers for 1 questions"),
    ],
)
def test_doubts_and_wrong_mappings_are_refused(tmp_path, content, columns, message):
    write_files(tmp_path, {"q.csv": content, "two.lst": "A\nB\n"})
    with pytest.raises(KegclError, match=message):
        read_question_file(tmp_path / "q.csv", columns=columns)


def test_a_right_choice_in_its_own_column_may_stand_anywhere(tmp_path):
    rows = "".join(f"q{n}?,right {n},x,y,z\n" for n in range(400))
    path = write_files(tmp_path, {"q.csv": "question,answer,w1,w2,w3\n" + rows}) / "q.csv"
    read = read_question_file(path, columns={"distractors": ["w1", "w2", "w3"]})
    assert [row.question.choices[row.answer] for row in read] == [f"right {n}" for n in range(400)]
    assert min(Counter(row.answer for row in read)[at] for at in range(4)) > 70


@pytest.mark.parametrize("cell", ["\nWhy?", 'Why,\n"so"?', "Why?" + "\nand" * 40])
@pytest.mark.parametrize("header", [True, False])
def test_a_first_row_may_run_over_lines(tmp_path, cell, header):
    rows = [["Ask\nthis", "one", "two", "key"]] * header + [[cell, "x", "y", "B"], ["?", *"xyA"]]
    csv.writer(text := io.StringIO()).writerows(rows)
    path = write_files(tmp_path, {"q.csv": text.getvalue()}) / "q.csv"
    columns = {"question": 1, "choices": [2, 3], "answer": 4, "header": header}
    assert right_choices(path, columns=columns) == ["y", "x"]


def published(name, n, right):
    """Row n of a data set in its publisher's layout, and the line of its file of answers."""
    ask, texts = f"Question {n}?", ["right" if at == right else f"wrong {at}" for at in range(4)]
    wrong = [each for each in texts if each != "right"]
    return {
        "MMLU": ([ask, *texts, "ABCD"[right]], None),
        "PIQA": ({"goal": ask, "sol1": texts[0], "sol2": texts[1]}, right),
        "SocialIQA": (
            {"context": "Once.", "question": ask}
            | {f"answer{label}": text for label, text in zip("ABC", texts, strict=False)},
            right + 1,
        ),
        "HellaSwag": ({"ind": 4, "ctx_a": "", "ctx": ask, "label": right, "endings": texts}, None),
        "WinoGrande": (
            {"qID": f"w{n}", "sentence": ask, "option1": texts[0], "option2": texts[1]}
            | {"answer": str(right + 1)},
            None,
        ),
        "SciQ": (
            {"question": ask, "correct_answer": "right", "support": "It is so."}
            | {f"distractor{at}": text for at, text in enumerate(wrong, 1)},
            None,
        ),
        "MedMCQA": (
            {"question": ask, "exp": None, "cop": right + 1, "id": f"m{n}"}
            | {f"op{label}": text for label, text in zip("abcd", texts, strict=True)},
            None,
        ),
        "COPA": (
            {"premise": ask, "choice1": texts[0], "choice2": texts[1], "question": "cause"}
            | {"label": right, "idx": 0},
            None,
        ),
    }[name]


FILES = {
    "MMLU": ("auxiliary_train/arc_easy.csv", "val/anatomy_val.csv"),
    "PIQA": ("train.jsonl", "valid.jsonl"),
    "SocialIQA": ("train.jsonl", "dev.jsonl"),
    "HellaSwag": ("hellaswag_train.jsonl", "hellaswag_val.jsonl"),
    "WinoGrande": ("train_xl.jsonl", "dev.jsonl"),
    "SciQ": ("train.json", "valid.json"),
    "MedMCQA": ("train.json", "dev.json"),
    "COPA": ("train.jsonl", "val.jsonl"),
}


def documented_columns(name):
    page = (ROOT / "docs/columns.md").read_text("utf-8")
    row = next(line for line in page.splitlines() if line.startswith(f"| {name} |"))
    return YAML(typ="safe").load(row.split("`")[1])


@pytest.mark.parametrize("name", FILES)
def test_published_data_sets_load_with_the_documented_mapping(tmp_path, name):
    for first, file in zip((0, 2), FILES[name], strict=True):
        rows, keys = zip(*(published(name, first + at, at) for at in (0, 1)), strict=True)
        content = {"MMLU": pd.DataFrame(rows).to_csv(header=False, index=False)}
        content["SciQ"] = json.dumps(rows)
        write_files(tmp_path, {file: content.get(name) or lines(*rows)})
        if None not in keys:
            write_files(tmp_path, {file.replace(".jsonl", "-labels.lst"): lines(*keys)})
    params = question_params(columns=documented_columns(name))
    questions, answers = read_dataset("custom", tmp_path, params)
    assert [each.split for each in questions] == ["train", "train", "dev", "dev"]
    assert [each.choices[answers[each.id]] for each in questions] == ["right"] * 4
    assert all(each.text.startswith(f"Question {n}?") for n, each in enumerate(questions))


def test_a_folders_other_formats_are_read_or_refused(tmp_path):
    with pytest.raises(KegclError, match=r"test\.xlsx: damaged"):
        read_dataset("custom", QUESTIONS / "mixed-folder", question_params())
    for name in ("train.csv", "dev.txt"):
        write_files(tmp_path, {name: (QUESTIONS / "mixed-folder" / name).read_bytes()})
    test = pd.DataFrame([["test q?", "x", "y", "B"]], columns=["question", "A", "B", "answer"])
    test.to_excel(tmp_path / "test.xlsx", index=False)
    write_files(tmp_path, {"train_test_notes.txt": "Not a table."})
    questions, _ = read_dataset("custom", tmp_path, question_params())
    assert [each.text.split()[0] for each in questions] == [each.split for each in questions]
    assert len(questions) == 6


def test_a_training_question_in_dev_is_warned_of(capsys):
    read_dataset("custom", QUESTIONS / "leaking-folder", question_params())
    assert "warning: 1 of 1 dev questions are also training" in capsys.readouterr().err


@pytest.mark.parametrize(("asked", "stays"), [("q{}?", True), ("What next?", False)])
def test_reading_a_passage_moves_no_question_that_can_be_told_apart(tmp_path, asked, stays):
    rows = "".join(f"story {n},{asked.format(n)},x,y,A\n" for n in range(50))
    path = write_files(tmp_path, {"q.csv": "story,question,A,B,answer\n" + rows}) / "q.csv"

    def splits(field):
        questions, _ = read_dataset("custom", path, question_params(passage_field=field))
        return [each.split for each in questions]

    assert Counter(splits("story")) == {"train": 40, "dev": 5, "test": 5}
    assert not stays or splits("story") == splits(None)


@pytest.mark.parametrize(
    ("read", "unread"),
    [
        (["quiz.csv"], ["training_notes.txt"]),
        (["train.csv", "dev.csv"], ["test_notes.txt"]),
        (["train/a.csv", "dev/a.csv"], ["dev/README.txt", "train/c.tab"]),
    ],
)
def test_notes_in_a_folder_are_named_and_left(tmp_path, capsys, read, unread):
    for name in read:
        rows = "".join(f"{name} {n}?,x,y,A\n" for n in range(9))
        write_files(tmp_path, {name: "question,A,B,answer\n" + rows})
    write_files(tmp_path, dict.fromkeys(unread, "Notes."))
    assert len(read_dataset("custom", tmp_path, question_params())[0]) == 9 * len(read)
    assert f"not read: {', '.join(map(repr, unread))}." in capsys.readouterr().err
