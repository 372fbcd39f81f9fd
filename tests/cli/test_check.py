"""`kegcl check`, and `kegcl predict --columns`."""

import pytest

from kegcl.presets import preset_text
from tests.commands import kegcl_in
from tests.factories import CASES, tiny_changes, write_files

FILES = {
    "q.csv": "".join(f"Where is moon {n}?,near,far,B\n" for n in range(10)),
    "g.tsv": "orbits\tTitan\tSaturn\norbits\tIo\tJupiter\n",
    "t.csv": "A moon.,Titan\nA god.,Titan\n",
}


def checked(folder, tiny_lm, **files):
    changes = tiny_changes(
        tiny_lm,
        dataset="custom",
        sources=dict(zip(("questions", "conceptnet", "wiktionary"), FILES, strict=True)),
        questions={"columns": {"question": 1, "choices": [2, 3], "answer": 4}},
        knowledge={"columns": {"relation": 1, "head": 2, "tail": 3, "term": 2, "definition": 1}},
    )
    files = FILES | files | {"params.yaml": preset_text("sample", changes)}
    return kegcl_in(write_files(folder, files), "check")


def test_each_source_is_shown_as_it_was_understood(tmp_path, tiny_lm):
    result = checked(tmp_path, tiny_lm)
    lines = result.stdout.splitlines()
    assert lines[0] == "Questions: q.csv has 8 train, 1 dev, 1 test."
    assert lines[2:4] == ["      A  near", "    ✓ B  far"]
    assert lines[10:] == [
        "Graph: g.tsv has 4 concepts, 1 relations and 2 edges, after knowledge.drop_* removed 0.",
        "  titan —orbits→ saturn",
        "  io —orbits→ jupiter",
        "Glossary: t.csv has 2 definitions of 1 terms.",
        "  Titan: A moon.",
        "  Titan: A god.",
        "params.yaml is valid.",
    ]
    assert not result.stderr


@pytest.mark.parametrize(("name", "row"), [("g.tsv", "orbits\tIo\n"), ("t.csv", b"\xff,\xfe\n")])
def test_a_fault_on_a_sources_last_line_is_found(tmp_path, tiny_lm, name, row):
    row = row if isinstance(row, bytes) else row.encode()
    result = checked(tmp_path, tiny_lm, **{name: FILES[name].encode() * 200 + row})
    assert result.exit_code == 1
    assert f"{name}:401: " in result.stderr


def test_what_stops_a_temporary_experiment_is_mentioned(tmp_path, tiny_lm):
    assert "--temp or --queue fails in DVC" in checked(tmp_path / "José", tiny_lm).stderr


def test_predict_takes_columns_and_cuts_a_long_choice(sample_run, tmp_path):
    output = "-o", tmp_path / "out.csv"
    columns = "--columns", "question: 1, choices: [2, 3, 4, 5], answer: 6"
    result = kegcl_in(sample_run, "predict", CASES / "questions/no-header.csv", *output, *columns)
    assert "Wrote 2 predictions" in result.stdout
    assert "on the 2 with answers" in result.stdout
    result = kegcl_in(sample_run, "predict", CASES / "questions/long-choice.jsonl", *output)
    assert "Wrote 10 predictions" in result.stdout
    assert "choices are cut" in result.stderr
