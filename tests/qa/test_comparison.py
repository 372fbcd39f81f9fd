import json
import re
from statistics import stdev

import numpy as np
import pandas as pd
import pytest

from kegcl.cli._controls import _worth
from kegcl.params import ModelParams
from kegcl.presets import load_preset, preset_text
from kegcl.qa._modeling.run_records import parse_run_record
from kegcl.sift._run_records import Decisions, SiftRun, write_sift_run
from kegcl.sift.presets import load_sift_preset
from tests.commands import kegcl_in, run, set_author
from tests.factories import tiny_changes, write_files


def record(path, correct, questions="abc", sources=None, test=None, **changes):
    params = load_preset("sample", changes)
    content = {
        "format": "run record",
        "version": 1,
        "params": params.model_dump(by_alias=True, include=set(ModelParams.model_fields)),
        "sources": {"conceptnet": "1"} | (sources or {}),
        "splits": {"dev": {"questions": questions, "correct": correct}}
        | ({"test": {"questions": "t", "correct": test}} if test else {}),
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
        ("runs --table out.txt", "must end in one of .md"),
        ("runs --name runs=All", "are in 2 rows"),
        ("runs --name other.json=Other", "are in 0 rows"),
        ("runs --name Mine", "write RUN=NAME"),
        ("workspace --sift", "sift/run.json: no such file"),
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


def test_tables_have_dev_and_test_side_by_side_and_names_stay_text(tmp_path):
    for seed, (dev, test) in enumerate([("1100", "10"), ("1110", "10")]):
        record(tmp_path / f"runs/a{seed}.json", dev, test=test, seed=seed)
    record(tmp_path / "runs/b.json", "1111", test="00", **{"lambda": 0.5})
    names = "--name", "runs/a1.json=KE-GCL", "--name", r"runs/b.json==λ_1 & 5% | \x"
    tables = [part for kind in ("md", "tex", "csv") for part in ("--table", f"out.{kind}")]
    (_, other), read = groups(tmp_path, "runs", *names, *tables), (tmp_path / "out").with_suffix
    low, high = (f"{100 * other['difference'][end]:+z.1f}" for end in ("low", "high"))
    assert read(".md").read_text().splitlines()[2:] == [
        "| KE-GCL | 2 | 62.5 ± 17.7 |  | 50.0 ± 0.0 |  |",
        rf"| =λ_1 \& 5% \| \\x | 1 | 100.0 | +37.5 ({low}, {high}) | 0.0 | -50.0 (-100.0, +0.0) |",
    ]
    assert read(".tex").read_text().splitlines()[5:7] == [
        r"KE-GCL & $2$ & $62.5 \pm 17.7$ &  & $50.0 \pm 0.0$ &  \\",
        r"=λ\_1 \& 5\% \textbar{} \textbackslash{}x & $1$ & $100.0$ & "
        rf"$+37.5\ ({low}, {high})$ & $0.0$ & $-50.0\ (-100.0, +0.0)$ \\",
    ]
    table = pd.read_csv(read(".csv"))
    assert table.name[1].startswith("'=λ")
    assert table[["dev_mean", "test_mean"]].values.tolist() == [[62.5, 50], [100, 0]]
    assert table.test_difference[1] == -50


def test_runs_of_sift_are_compared_by_their_tasks_metric(tmp_path):
    truth, runs = (
        [1, 1, 1, 0, 0, 1],
        {"lm": [[1, 0, 1, 1, 0, 1]], "sift": [[1] * 6, [1, 1, 1, 0, 1, 1]]},
    )
    for model, seeds in runs.items():
        for seed, predicted in enumerate(seeds):
            splits = {"dev": Decisions.of([], "matthews", np.array(truth), np.array(predicted))}
            params = load_sift_preset("cpu", {"task": "cola", "model": model, "seed": seed})
            write_sift_run(
                tmp_path / f"{model}{seed}.json", SiftRun(params, {"parses": model}, splits)
            )
    write_sift_run(
        tmp_path / "z.json", SiftRun(params.model_copy(update={"seed": 2}), {"parses": "x"}, splits)
    )
    alone, sift, reparsed = groups(tmp_path, ".")
    assert reparsed["seeds"] == [2]
    # (TP · TN − FP · FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))
    assert [*alone["accuracies"], *sift["accuracies"]] == pytest.approx([2 / 8, 0, 4 / 40**0.5])
    assert sift["label"] == "model=sift (sift0.json, sift1.json)"
    assert sift["difference"]["mean"] == pytest.approx(2 / 40**0.5 - 0.25)
    assert "Matthews in % on 6 dev questions of cola" in kegcl_in(tmp_path, "compare", ".").stdout


def test_controls_take_one_part_away_each_and_repeat_no_run(tmp_path, tiny_lm, monkeypatch):
    changes = tiny_changes(tiny_lm, retrieve={"max_nodes": 8}, train={"label_share": 0.2})
    write_files(
        tmp_path, {"dvc.yaml": "graph.edges", "params.yaml": preset_text("sample", changes)}
    )
    command = "controls", "--seeds", 1, "--only", "Edges", "--only", "contrast"
    parts = json.loads(kegcl_in(tmp_path, *command, "--json").stdout)["parts"]
    whole, *others = groups(
        tmp_path, "metrics/controls", "--baseline", "metrics/controls/whole-seed0.json"
    )
    assert [each["label"] for each in others] == ["lambda=0", "graph.edges=false"]
    gains = [whole["mean"] - each["mean"] for each in others]
    assert [each["gain"] for each in parts] == pytest.approx(gains)

    monkeypatch.setattr("kegcl.qa._api.controls._record", lambda *_: pytest.fail("it ran again"))
    assert re.search(r"the graph's facts +[+-]\d", kegcl_in(tmp_path, *command).stdout)
    assert (
        "not among this model's parts" in kegcl_in(tmp_path, "controls", "--only", "corpus").output
    )


@pytest.mark.parametrize(
    ("whole", "without", "verdict"),
    [
        ("1" * 30, "01" * 15, "helps"),
        ("01" * 15, "1" * 30, "hurts"),
        ("011" * 10, "110" * 10, "no effect detected"),
    ],
)
def test_a_verdict_follows_the_interval(tmp_path, whole, without, verdict):
    record(tmp_path / "a.json", whole)
    record(tmp_path / "b.json", without, **{"lambda": 0})
    runs = ([parse_run_record((tmp_path / f"{name}.json").read_bytes(), name)] for name in "ab")
    assert _worth("contrast", *runs)["verdict"] == verdict
