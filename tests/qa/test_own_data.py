"""The worked example through the stages and `kegcl predict`, with a small random encoder."""

import json
import shutil

import pandas as pd
import pytest

import kegcl
from kegcl.params import load_params
from kegcl.presets import preset_text
from tests.commands import kegcl_in
from tests.factories import tiny_changes, tiny_params
from tests.imports import ROOT

EXAMPLE = ROOT / "data/astronomy"


def write_params(folder, tiny_lm, **changes):
    sources = {
        "questions": str(folder / "questions.csv"),
        "conceptnet": str(EXAMPLE / "graph.tsv"),
        "wiktionary": str(EXAMPLE / "glossary.csv"),
    } | changes.pop("sources", {})
    text = preset_text(
        "custom-cpu", tiny_changes(tiny_lm, sources=sources, lm={"frozen_layers": 0}, **changes)
    )
    (folder / "params.yaml").write_text(text)
    return load_params(folder / "params.yaml")


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_lm, run_stages):
    folder = tmp_path_factory.mktemp("astronomy")
    unlabelled = "Что это?,猫,ζ,,,\n"
    (folder / "questions.csv").write_bytes(
        (EXAMPLE / "questions.csv").read_bytes() + unlabelled.encode()
    )
    params = write_params(folder, tiny_lm)
    run_stages(folder, params)
    run_stages(folder, params, "train evaluate")
    return folder


def predict(folder, file, output, *options):
    return kegcl_in(folder, "predict", file, "--output", output, *options)


def stored(folder, name):
    return pd.read_parquet(folder / f"data/{name}.parquet").set_index("id")


def test_model_has_the_graphs_own_relations(project):
    header = json.loads((project / "data/model/model.json").read_text())
    assert header["relations"] == ["explored", "foundon", "isa", "liesin", "orbits"]
    assert json.loads((project / "metrics/retrieve.json").read_text())["mean_edges"] > 0


def test_every_row_is_accounted_for_and_the_unlabelled_one_is_answered(project):
    counts = json.loads((project / "metrics/questions.json").read_text())
    assert counts.pop("dataset") == "custom"
    assert sum(counts.values()) == len(pd.read_csv(project / "questions.csv"))
    (answered,) = stored(project, "predictions").query("split == 'unlabelled'").itertuples()
    assert stored(project, "questions").choices[answered.Index].tolist() == ["猫", "ζ"]
    assert answered.prediction in "AB"


def test_predict_gives_the_pipelines_scores_in_every_format(project, tmp_path):
    for name in ("out.parquet", "out.jsonl", "out.CSV"):
        assert predict(project, "questions.csv", tmp_path / name).exit_code == 0
    scores = pd.read_parquet(tmp_path / "out.parquet").set_index("id")
    assert list(scores.index) == [f"row{n + 1}" for n in range(len(stored(project, "questions")))]
    for id, expected in stored(project, "predictions").scores.items():
        assert scores.scores[id] == pytest.approx(expected, abs=1e-5)
    lines = pd.read_json(tmp_path / "out.jsonl", lines=True)
    assert list(lines.prediction) == list(scores.prediction)
    rows = "".join(f"{id},{label}\n" for id, label in scores.prediction.items())
    assert (tmp_path / "out.CSV").read_text() == rows


def test_ids_stay_text_in_a_spreadsheet(project, tmp_path):
    ids = ["=1+1", "@x", "-7", 'a,"b"']
    pd.DataFrame({"id": ids, "question": "?", "A": "x", "B": "y"}).to_csv(tmp_path / "q.csv")
    assert predict(project, tmp_path / "q.csv", tmp_path / "out.csv").exit_code == 0
    assert list(pd.read_csv(tmp_path / "out.csv", header=None)[0]) == ["'=1+1", "'@x", *ids[2:]]


@pytest.mark.parametrize(
    ("file", "output", "message"),
    [
        ("questions.csv", "out.txt", "must end in one of .csv, .jsonl, .parquet"),
        ("questions.csv", "./questions.csv", "is the file of questions"),
        ("none.csv", "out.csv", "none.csv: no such file"),
        (EXAMPLE / "glossary.csv", "out.csv", "glossary.csv:1: no column 'question'"),
    ],
)
def test_predict_refuses_in_one_line(project, file, output, message):
    result = predict(project, file, output)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output
    assert not list(project.glob("out.*"))


def test_predict_needs_a_model_and_nothing_else(project, tmp_path):
    assert "holds no trained model" in predict(tmp_path, EXAMPLE / "new.csv", "out.csv").output
    shutil.copytree(project / "data/model", tmp_path / "copy")
    result = predict(tmp_path, EXAMPLE / "new.csv", "out.csv", "--model", "copy", "--json")
    assert json.loads(result.stdout)["questions"] == 3
    predict(project, EXAMPLE / "new.csv", tmp_path / "expected.csv")
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "expected.csv").read_text()


def test_api_in_place_of_a_glossary_and_no_test_split(
    project, tmp_path, tiny_lm, run_stages, server, waits
):
    shutil.copy(project / "questions.csv", tmp_path)
    block = {"language": "English", "definitions": [{"definition": "A <b>planet</b>."}]}
    server.files["/Mars"] = json.dumps({"en": [block]}).encode()
    api = {"enabled": True, "contact": "me@example.org", "url": server.url}
    params = write_params(
        tmp_path,
        tiny_lm,
        sources={"wiktionary": str(ROOT / "data/empty-glossary.csv")},
        wiktionary_api=api | {"requests_per_minute": 1e6},
        questions={"test_share": 0},
    )
    run_stages(tmp_path, params)
    run_stages(tmp_path, params, "train evaluate")
    defined = stored(tmp_path, "descriptions").choices.explode().dropna()
    assert {(each["phrase"], each["text"]) for each in defined} == {("Mars", "A planet.")}
    assert len(server.paths) == len(set(server.paths))
    assert "example.org" not in (tmp_path / "data/model/model.json").read_text()
    assert json.loads((tmp_path / "metrics/eval.json").read_text())["test"]["accuracy"] is None

    # The model keeps the replies, so that a copy of it defines Mars without asking again.
    asked = len(server.paths)
    evidence = kegcl.load(tmp_path / "data/model").inspect("Which is red?", ["Mars", "ruby"])
    assert evidence.choices[0].definition.text == "A planet."
    assert len(server.paths) == asked
    kegcl_in(tmp_path, "ask", "Which is red?", "-c", "Mars", "-c", "ruby")
    assert "/ruby" in server.paths[asked:]


def test_results_on_a_few_questions_are_warned_of(tmp_path, tiny_lm, run_stages, capsys):
    rows = "".join(f"Where is moon {n}?,river,sand,A\n" for n in range(30))
    (tmp_path / "q.csv").write_text("question,A,B,answer\n" + rows)
    params = tiny_params(tiny_lm, dataset="custom", sources={"questions": "q.csv"})
    run_stages(tmp_path, params)
    run_stages(tmp_path, params, "train evaluate")
    assert "warning: the dev results rest on 3 example(s)" in capsys.readouterr().err
