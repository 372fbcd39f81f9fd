import json
import re
from statistics import stdev

import pandas as pd
import pytest

from kegcl.params import ModelParams
from kegcl.presets import load_preset
from kegcl.qa._modeling.run_records import parse_run_record
from tests.commands import kegcl_in, run, set_author


def record(path, correct, questions="abc", sources=None, **changes):
    params = load_preset("sample", changes)
    content = {
        "format": "run record",
        "version": 1,
        "params": params.model_dump(by_alias=True, include=set(ModelParams.model_fields)),
        "sources": {"conceptnet": "1"} | (sources or {}),
        "splits": {"dev": {"questions": questions, "correct": correct}},
    }
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps([content]))


def groups(folder, *arguments):
    result = kegcl_in(folder, "compare", "--json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["groups"]


@pytest.fixture
def runs(tmp_path):
    for seed, (full, alone) in enumerate([("1111", "1100"), ("1110", "1000"), ("1100", "1000")]):
        record(tmp_path / f"runs/full-{seed}.json", full, seed=seed)
        record(tmp_path / f"runs/alone-{seed}.json", alone, seed=seed, graph={"encoder": "none"})
    return tmp_path


def test_groups_over_seeds_against_the_baseline(runs):
    full, alone = groups(runs, "runs", "--baseline", "runs/full-1.json")
    assert (full["label"], full["seeds"], full["difference"]) == ("baseline", [0, 1, 2], None)
    assert (full["mean"], full["spread"]) == (0.75, stdev([1, 0.75, 0.5]))
    assert (alone["label"], alone["accuracies"]) == ("graph.encoder=none", [0.5, 0.25, 0.25])
    assert alone["difference"]["mean"] == pytest.approx(1 / 3 - 0.75)
    table = kegcl_in(runs, "compare", "runs").stdout
    assert re.search(r"graph.encoder=kegcl +3 +75.0 +25.0 +\+41.7 +\+[\d.]+ to \+", table)


def test_equal_parameters_with_other_results_stay_apart_and_repeats_count_once(runs):
    record(runs / "after.json", "0111", seed=0)
    before, after = groups(runs, "runs/full-0.json", "runs/full-0.json", "after.json")
    assert (before["runs"], after["label"]) == (["runs/full-0.json"], "(after.json)")
    assert "fewer than 3 seeds" in kegcl_in(runs, "compare", "runs", "after.json").stdout


def test_plot_shows_a_parameters_text_as_text(runs):
    record(runs / "runs/odd.json", "0000", lm={"name": r"$\nonsense$ <b>"})
    assert kegcl_in(runs, "compare", "runs", "--plot", "out.SVG").exit_code == 0
    assert r"lm.name=$\nonsense$ &lt;b&gt;" in (runs / "out.SVG").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("runs other.json", "have different dev questions"),
        ("runs --split test", "has no test questions"),
        ("runs --plot out.txt", "must end in one of .png"),
        ("runs broken.json", "broken.json: damaged run record"),
        ("runs eval.json", "eval.json: not a kegcl run record"),
        ("nothing", "nothing is no finished experiment"),
        ("workspace", "`dvc repro` makes it"),
        ("", "there is no git commit here"),
    ],
)
def test_a_fault_is_one_line(runs, arguments, message):
    record(runs / "other.json", "0000", questions="xyz")
    record(runs / "broken.json", "01?1")
    (runs / "eval.json").write_text("{}")
    result = kegcl_in(runs, "compare", *arguments.split())
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output


def test_reads_revisions_and_the_workspace(tmp_path):
    run(tmp_path, "git init")
    set_author(tmp_path)
    for correct in ("0001", "0011"):
        record(tmp_path / "metrics/run.json", correct, seed=correct.count("1"))
        run(tmp_path, "git add --all")
        run(tmp_path, "git commit -m run")
    record(tmp_path / "metrics/run.json", "1111", **{"lambda": 0.5})
    committed, workspace = groups(tmp_path, "HEAD~1", "HEAD", "workspace")
    assert (committed["accuracies"], workspace["label"]) == ([0.25, 0.5], "lambda=0.5")


def test_a_runs_record_has_the_marks_of_its_predictions(sample_run):
    stored = parse_run_record((sample_run / "metrics/run.json").read_bytes(), "run")
    predictions = pd.read_parquet(sample_run / "data/predictions.parquet").sort_values("id")
    for split, rows in predictions.groupby("split"):
        assert list(map(int, stored.splits[split].correct)) == rows.correct.tolist()


HUBS = load_preset("sample").knowledge.drop_hubs


@pytest.mark.parametrize(
    ("sources", "hubs", "label"),
    [
        ({"conceptnet": "2"}, HUBS, "another graph (2)"),
        ({"conceptnet": "2"}, [*HUBS[1:], "thing"], "knowledge.drop_hubs(+thing,-uk)"),
        ({"conceptnet": "2"}, [], "knowledge.drop_hubs=[]"),
        ({"conceptnet": "2", "format": "2"}, HUBS, "preprocessing of model format 2"),
    ],
)
def test_a_label_names_what_the_user_changed(tmp_path, sources, hubs, label):
    record(tmp_path / "a.json", "10")
    record(tmp_path / "b.json", "11", sources=sources, knowledge={"drop_hubs": hubs})
    assert groups(tmp_path, "a.json", "b.json")[1]["label"] == label
