import csv
import gzip
import io
import json
import re
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl.errors import KegclError
from kegcl.qa._reading.question_files import read_question_file
from tests.factories import question, write_files

QUESTIONS = [
    question("Drink what, then?", ["tea", "café", "null"], id="007"),
    question("Что такое 猫?", ["кошка", "NA"], id="b"),
    question("Why; how?", ["1", "0"], id="c"),
]
EXPECTED = list(zip(QUESTIONS, [1, 0, None], strict=True))
KEYS = ["B", "A", ""]
CSV = (
    "id,question,A,B,C,answer\n"
    '007,"Drink what, then?",tea,café,null,B\n'
    "b,Что такое 猫?,кошка,NA,,A\n"
    "c,Why; how?,1,0,,\n"
)


def ai2(each, key):
    choices = [{"label": a, "text": b} for a, b in zip(each.labels, each.choices, strict=True)]
    return {"id": each.id, "question": {"stem": each.text, "choices": choices}, "answerKey": key}


def flat(each, key, name="question"):
    choices = {"label": each.labels, "text": each.choices}
    return {"id": each.id, name: each.text, "choices": choices, "answerKey": key}


def lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def delimited(rows, delimiter, **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


AI2, FLAT = list(map(ai2, QUESTIONS, KEYS)), list(map(flat, QUESTIONS, KEYS))
ROWS = list(csv.reader(io.StringIO(CSV)))
TEXT_FILES = {
    "ai2.jsonl": lines(AI2),
    "flat.jsonl": lines(FLAT),
    "stem.jsonl": lines(flat(*pair, "question_stem") for pair in zip(QUESTIONS, KEYS, strict=True)),
    "lines.json": lines(FLAT),
    "array.json": json.dumps(FLAT),
    "indented.json": json.dumps(AI2, indent=2),
    "wrapped.json": json.dumps({"version": "1", "data": FLAT}, indent=2),
    "pandas.json": pd.DataFrame(FLAT).to_json(),
    "columns.json": json.dumps(pd.DataFrame(FLAT).to_dict("list")),
    "comma.csv": CSV,
    "semicolon.csv": delimited(ROWS, ";", lineterminator="\n"),
    "quoted.csv": delimited(ROWS, ",", lineterminator="\n", quoting=csv.QUOTE_ALL),
    "tab.tsv": delimited(ROWS, "\t", lineterminator="\n"),
    "tab.txt": delimited([row[::-1] for row in ROWS], "\t", lineterminator="\n"),
    "indexed.csv": pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_csv(),
}
HEADERS = re.compile(r"\b(id|question|stem|choices|label|text|answer|answerKey)\b")
SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n").rstrip("\n"),
    "header case": lambda text: HEADERS.sub(lambda name: name[0].upper(), text),
    "title": lambda text: "Quiz 3, with answers\n\n" + text,
}


def read(folder, name, content, **options):
    rows = read_question_file(write_files(folder, {name: content}) / name, **options)
    return [(row.question, row.answer) for row in rows]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", TEXT_FILES)
def test_every_format_however_it_was_saved(tmp_path, name, saved):
    assert read(tmp_path, name, SAVED[saved](TEXT_FILES[name])) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.parquet", pd.DataFrame(FLAT).to_parquet()),
        ("q.parquet", pd.DataFrame(AI2).to_parquet()),
        ("q.parquet", pd.DataFrame(ROWS[1:], columns=ROWS[0]).replace("", None).to_parquet()),
        ("Q.CSV.gz", gzip.compress(CSV.encode())),
        ("q.csv", "sep=,\nQuiz,,,,,\n,,,,,\n" + CSV + ",,,,,\n"),
        ("q.csv", CSV.replace("b,Ч", "id,question,A,B,C,answer\nb,Ч")),
        ("q.csv", CSV.replace("A,B,C,answer", "Option A,option_b,OptionC,Answer Key")),
        ("q.csv", CSV.replace(",B\n", ",(b)\n").replace(",A\n", ",Кошка\n")),
        ("q.csv", CSV.replace(",tea,", " , tea\u00a0,").replace("é", "e\u0301")),
        ("q.csv", CSV.replace("what, then", "what,\n\nthen")),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_other_ways_to_write_the_same(tmp_path, name, content):
    assert read(tmp_path, name, content) == EXPECTED


@pytest.mark.parametrize(
    ("header", "keys", "labels", "answers"),
    [
        ("choice1,choice2,choice3", "2 3.0 choice1", "123", [1, 2, 0]),
        ("Choice 2,Choice 1,Choice 3", "B a -1", "123", [1, 0, None]),
        ("option0,option1,option2", "0 2 1", "012", [0, 2, 1]),
        ("A,B,C", "0 2 1", "ABC", [0, 2, 1]),
        ("A,B,C", "3 2 1", "ABC", [2, 1, 0]),
    ],
)
def test_letter_and_digit_labels(tmp_path, header, keys, labels, answers):
    content = f"question,{header},label\n" + "".join(f"?,x,y,z,{key}\n" for key in keys.split())
    rows = read(tmp_path, "q.csv", content)
    assert [answer for _, answer in rows] == answers
    assert [(each.id, each.labels) for each, _ in rows] == [(f"row{n}", [*labels]) for n in "123"]


def test_plain_lists_and_mappings_of_choices(tmp_path):
    listed = [{"question": "?", "choices": ["1", "0", "7"], "answer": key} for key in (0, 2)]
    assert [answer for _, answer in read(tmp_path, "q.jsonl", lines(listed))] == [0, 2]
    mapped = [{"question": "?", "options": {"A": "x", "B": "y"}, "answer": "y"}]
    assert read(tmp_path, "q.jsonl", lines(mapped)) == [(question("?", "xy", id="row1"), 1)]


def test_quotes_in_a_file_that_quotes_nothing_are_text(tmp_path):
    stems = ['"Hi" means?', '"Open', 'A 12" ruler?']
    content = "question\tA\tB\n" + "".join(f"{stem}\tx\ty\n" for stem in stems)
    assert [each.text for each, _ in read(tmp_path, "q.tsv", content)] == stems


def test_passage_is_read_only_from_the_named_field(tmp_path):
    content = "Context,question,A,B\nTea is hot.,?,x,y\n,?,x,y\n"
    assert [each.passage for each, _ in read(tmp_path, "q.csv", content)] == [None, None]
    named = read(tmp_path, "q.csv", content, passage_field="context")
    assert [each.passage for each, _ in named] == ["Tea is hot.", None]
    with pytest.raises(KegclError, match="no row has a 'story' field"):
        read(tmp_path, "q.csv", content, passage_field="story")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", CSV + "\nb,?,x,y,,A\n", r":6: id 'b' is already used at .*q.csv:3"),
        ("q.csv", CSV + "d,?,x,y,,C\n", ":5: the answer 'C' names none of the choices A, B"),
        ("q.csv", CSV + "d,?,x,,,A\n", ":5: a question needs at least 2 choices"),
        ("q.csv", CSV + "d,,x,y,,A\n", ":5: the question is missing or empty"),
        ("q.csv", CSV + "d,?,x,y,A\n", ":5: expected 6 fields, found 5; leave"),
        ("q.csv", CSV + "d,Why, now?,x,y,z,A\n", ":5: expected 6 fields, found 7.* put quotes"),
        ("q.csv", CSV + "d,?,x", ":5: .* looks cut off"),
        ("q.csv", CSV + 'd,"Why', ":5: a quote is stray or never closed"),
        ("q.csv", "Quiz\n" + CSV.replace("question", "Frage"), ":2: no column 'question'.*'Frage'"),
        ("q.csv", CSV.replace("A,B,C", "first,second,third"), ":2: no choices"),
        ("q.csv", CSV.replace("A,B,C", "A,B,D"), ":2: the choice columns must run"),
        ("q.csv", CSV.replace("A,B,C", "A,B,b"), ":1: two fields are named 'b'"),
        ("q.csv", "a,?,x,y,z,A\n" + CSV, ":1: a row stands above the header"),
        ("q.csv", "question,A,B,C,answer\n?,x,y,z,1\n", ":2: the answer '1' could be a position"),
        ("q.csv", "question,1,2,answer\n?,x,y,2\n?,x,y,0\n", ":3: the answer '0' names none"),
        ("q.csv", pd.DataFrame(FLAT).to_csv(), ":2: .*give each choice its own column"),
        ("q.csv", CSV.encode("cp1252", "replace"), ":2: not UTF-8"),
        ("q.csv", CSV.splitlines()[0], ": holds no questions"),
        ("q.csv.gz", gzip.compress(CSV.encode())[:-12], ":1: damaged or cut off"),
        ("q.xlsx", b"PK\xff", ": damaged, or not an Excel workbook"),
        ("q.ods", b"PK\xff", ": .ods is not read"),
        ("q.jsonl", lines(AI2)[:-9], ":3: expected one whole JSON object"),
        ("q.jsonl", lines(AI2)[1:], ":1: expected one whole JSON object"),
        ("q.jsonl", lines(AI2).replace('"B", "text"', '"a", "text"'), ":1: two choices share"),
        ("q.jsonl", lines([*FLAT, {"id": "d"}]), ":4: no field 'question'"),
        ("q.json", json.dumps(FLAT)[:-1], ":1: damaged or cut-off JSON"),
        ("q.json", json.dumps(FLAT, indent=0)[:-9], r":\d\d: damaged or cut-off JSON"),
        ("q.json", json.dumps(FLAT + FLAT), r":1 \(row 4\): id '007' is already used"),
        ("q.json", json.dumps([FLAT[0] | {"question": "\ud83d"}]), r":1 \(row 1\): .*surrogate"),
        ("q.json", "[" * 10**5 + "{}", ":1: unreadable JSON"),
        ("q.parquet", pd.DataFrame(FLAT + FLAT).to_parquet(), r" \(row 4\): id '007'"),
        ("q.parquet", pd.DataFrame(FLAT).to_parquet()[:-9], ": damaged or cut-off Parquet"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_faults_name_their_file_and_line(tmp_path, name, content, message):
    with pytest.raises(KegclError, match=name + message):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("field", "size", "message"),
    [
        ("question", 10_000, "the question has 10,001 characters; the limit is 10,000"),
        ("story", 100_000, "the passage has 100,001 characters"),
        ("choice", 1_000, "a choice has 1,001 characters"),
        ("choices", 100, "the question has more choices than the limit of 100"),
    ],
)
def test_limits_hold_to_the_unit(tmp_path, field, size, message):
    def at(size):
        changes = {"choice": {"choices": ["x" * size, "y"]}, "choices": {"choices": ["x"] * size}}
        record = {"question": "?", "story": "s", "choices": ["x", "y"]}
        record |= changes.get(field, {field: "x" * size})
        return read(tmp_path, "q.jsonl", lines([record]), passage_field="story")

    assert len(at(size)) == 1
    with pytest.raises(KegclError, match=f":1: {message}"):
        at(size + 1)


WORD = st.text(st.sampled_from("aé猫Ж😀0,;|\"'\\{}[]=#"), min_size=1, max_size=5)
TEXT = st.lists(WORD, min_size=1, max_size=3).map(" ".join)
CASES = st.lists(
    st.tuples(TEXT, st.lists(TEXT, min_size=2, max_size=5), st.integers(0, 5)),
    min_size=1,
    max_size=5,
)


@given(CASES, st.sampled_from(",;\t"))
def test_any_questions_come_back_from_every_format(tmp_path_factory, cases, delimiter):
    expected = [
        (question(text, choices, id=f"q{at}"), answer if answer < len(choices) else None)
        for at, (text, choices, answer) in enumerate(cases)
    ]
    keyed = [(each, "" if answer is None else each.labels[answer]) for each, answer in expected]
    table = [[q.id, q.text, *(q.choices + [""] * 3)[:5], key] for q, key in keyed]
    files = {
        "q.csv": delimited([["id", "question", *"ABCDE", "answer"], *table], delimiter),
        "q.jsonl": lines(ai2(*pair) for pair in keyed),
        "q.json": json.dumps([flat(*pair) for pair in keyed], indent=1),
        "q.parquet": pd.DataFrame([flat(*pair) for pair in keyed]).to_parquet(),
    }
    folder = tmp_path_factory.mktemp("case")
    for name, content in files.items():
        assert read(folder, name, content) == expected


@pytest.mark.parametrize("name", ["ai2.jsonl", "array.json", "indented.json", "comma.csv"])
@given(at=st.floats(0, 1), gap=st.integers(0, 3), patch=st.sampled_from([*b'",{}[]\n\xff\0:1']))
def test_a_damaged_file_is_refused_or_loses_no_question(tmp_path_factory, name, at, gap, patch):
    content = TEXT_FILES[name].encode()
    at = int(at * len(content))
    damaged = content[:at] + bytes([patch]) + content[at + gap :]
    with suppress(KegclError):
        assert len(read(tmp_path_factory.mktemp("case"), name, damaged)) == len(QUESTIONS)
