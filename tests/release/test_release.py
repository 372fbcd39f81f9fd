"""The promises to each release: its programs run, and what it stored opens whole."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from kegcl.qa.descriptions import load_descriptions
from kegcl.qa.groundings import load_groundings
from ruamel.yaml import YAML

import kegcl
import kegcl.sift
from kegcl import paths
from kegcl._project import template
from kegcl.citation.params import load_citation_params
from kegcl.knowledge.glossary import Glossary
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import load_params
from kegcl.presets import PRESETS
from kegcl.sift.params import load_sift_params
from kegcl.sift.presets import SIFT_PRESETS
from kegcl.training.checkpoints import Checkpoints
from tests import regression
from tests.commands import kegcl_in, run, set_author, stages_run
from tests.imports import ROOT
from tests.release import interface
from tests.sift.factories import run_sift

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(path.stem for path in HERE.glob("*.jsonl")))
def release(request):
    return request.param


@pytest.fixture
def old(release, tmp_path):
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        archive.extractall(tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture
def uses(old):
    return json.loads((old / "uses.json").read_text())


def stored(release, part):
    rows = map(json.loads, (HERE / f"{release}.jsonl").read_text().splitlines())
    return {name: value for kind, name, value in rows if kind == part}


def test_public_names_keep_their_signatures(release):
    names = stored(release, "names")
    assert len(names) > 400
    broken = {
        name: [*interface.breaks(old, interface.describe(name))] for name, old in names.items()
    }
    assert not {name: faults for name, faults in broken.items() if faults}


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        ([["a", "POSITIONAL_OR_KEYWORD", None]], "b is gone"),
        ([["a", "KEYWORD_ONLY", None], ["b", "KEYWORD_ONLY", "1"]], "positional arguments differ"),
        ([["a", "POSITIONAL_OR_KEYWORD", None], ["b", "KEYWORD_ONLY", "2"]], "default of b"),
        ([["a", "POSITIONAL_OR_KEYWORD", None], ["c", "KEYWORD_ONLY", None]], "c is new"),
    ],
)
def test_a_changed_signature_is_a_break(new, fault):
    old = {"arguments": [["a", "POSITIONAL_OR_KEYWORD", None], ["b", "KEYWORD_ONLY", "1"]]}
    assert fault in ", ".join(interface.breaks(old, {"arguments": new}))


def test_commands_keep_their_flags(release):
    current = interface.commands()
    for name, flags in stored(release, "commands").items():
        assert flags.keys() <= current[name].keys()
        assert all(flags.get(flag) for flag, required in current[name].items() if required)


def test_stages_keep_their_names_and_outputs(old):
    def outputs(stage):
        listed = [each for kind in ("outs", "metrics", "plots") for each in stage.get(kind, [])]
        return {each if isinstance(each, str) else next(iter(each)) for each in listed}

    for file in old.rglob("dvc.yaml"):
        before, now = (
            YAML(typ="safe").load(each)["stages"] for each in (file, ROOT / file.relative_to(old))
        )
        for name in before.keys() - {"fingerprint"}:
            assert outputs(before[name]) <= outputs(now[name])


def assert_holds(found, written):
    for key, value in written.items():
        if isinstance(value, dict):
            assert_holds(found[key], value)
        else:
            assert found[key] == value, key


def test_parameter_files_open_with_every_value(old, uses, tmp_path):
    assert uses["presets"].keys() <= set(PRESETS)
    assert uses["sift presets"].keys() <= set(SIFT_PRESETS)
    files = [(load_params, text) for text in uses["presets"].values()]
    files += [(load_sift_params, text) for text in uses["sift presets"].values()]
    files += [(load_citation_params, (old / "pipelines/citation/params.yaml").read_text())]
    for load, text in files:
        (path := tmp_path / "params.yaml").write_text(text)
        assert_holds(load(path).model_dump(by_alias=True), YAML(typ="safe").load(text))


def test_models_give_the_same_answers(old, uses):
    model = kegcl.load(old / "data/model")
    for text, choices, scores in uses["answers"]:
        assert model.answer(text, choices).scores == pytest.approx(scores, abs=1e-5)
    labeler = kegcl.sift.load(old / "data/sift/model")
    for texts, (label, probability) in uses["labels"]:
        assert labeler.label(*texts) == (label, pytest.approx(probability, abs=1e-5))


def test_stored_inputs_give_the_same_scores(old, run_stages, tmp_path):
    before = shutil.copytree(old, tmp_path / "before")
    run_stages(old, load_params(old / "params.yaml"), "evaluate")
    run_sift(old, load_sift_params(old / "pipelines/sift/params.yaml"), "evaluate")
    for name, column in [
        ("data/predictions.parquet", "scores"),
        ("data/sift/predictions/predictions.parquet", "probability"),
    ]:
        then, now = (pd.read_parquet(at / name)[column].explode() for at in (before, old))
        assert now.tolist() == pytest.approx(then.tolist(), abs=1e-5)
    compared = json.loads(kegcl_in(old, "compare", before / paths.RUN_RECORD, "--json").stdout)
    accuracy = json.loads((before / "metrics/eval.json").read_text())["dev"]["accuracy"]
    assert compared["groups"][0]["accuracies"] == [pytest.approx(accuracy)]


def test_other_artifacts_open_whole(old):
    with chdir(old):
        graph = KnowledgeGraph.load(paths.GRAPH)
        assert graph.concepts == pd.read_parquet("data/graph/concepts.parquet").name.tolist()
        assert graph.tail.tolist() == pd.read_parquet("data/graph/edges.parquet")["tail"].tolist()
        glossary, rows = Glossary(paths.GLOSSARY), pd.read_parquet(paths.GLOSSARY)
        for headword, glosses in rows.groupby("headword").gloss:
            assert [each.gloss for each in glossary.listed_senses(headword)] == glosses.tolist()
        ids = pd.read_parquet(paths.QUESTIONS).id.tolist()
        assert [each.id for each in load_groundings(paths.GROUNDINGS)] == ids
        assert [each.id for each in load_descriptions(paths.DESCRIPTIONS)] == ids
    assert kegcl_in(old, "report").exit_code == 0


def test_checkpoint_resumes(old, uses, monkeypatch, capsys):
    monkeypatch.setenv("KEGCL_CACHE", str(old / "cache"))
    regression.train(line := regression.Regression(), checkpoints=Checkpoints("line"))
    assert "Resuming after step" in capsys.readouterr().err
    assert {name: each.tolist() for name, each in line.state_dict().items()} == uses["line"]


#: The project's own scripts in one process, since starting each takes longer than running it.
ALL_SCRIPTS = """
import runpy, sys
for name in sys.argv[1:]:
    runpy.run_module(name, run_name="__main__")
"""


@pytest.mark.slow
def test_every_script_of_a_project_runs(old):
    scripts = [
        stage["cmd"].split()[-1]
        for file in sorted(old.rglob("dvc.yaml"))
        for stage in YAML(typ="safe").load(file)["stages"].values()
    ]
    results = ["metrics/eval.json", "metrics/sift/eval.json", "metrics/citation.json"]
    for name in results:
        (old / name).unlink()
    shutil.rmtree(old / "data/model")
    subprocess.run([sys.executable, "-c", ALL_SCRIPTS, *scripts], cwd=old, check=True)
    assert all(json.loads((old / name).read_text()) for name in results)
    assert kegcl_in(old, "ask", "Where do fish live?", "-c", "river", "-c", "sand").exit_code == 0


@pytest.mark.slow
def test_dvc_runs_a_project_before_and_after_its_upgrade(old):
    run(old, "git init")
    set_author(old)
    for _ in ("before", "after"):
        assert "read_graph" in stages_run(run(old, "dvc repro --force read_graph"))
        assert kegcl_in(old, "check").exit_code == 0
        assert kegcl_in(old, "init", "--upgrade", ".").exit_code == 0
    run(old, "dvc repro read_questions search")  # DVC's dry run needs every stage's inputs
    assert not re.search("ERROR|missing", run(old, "dvc repro --dry --all-pipelines"))


def test_settings_that_its_scripts_would_pass_over_ask_for_an_upgrade(old):
    assert kegcl_in(old, "preset", "sample").exit_code == 0
    (file := old / "params.yaml").write_text(file.read_text().replace("e: first", "e: context"))
    with pytest.raises(kegcl.KegclError, match="kegcl init --upgrade"):
        load_params(file)


@pytest.mark.parametrize("lock", ["its own", "none", "the placeholder"])
def test_an_upgrade_puts_the_sift_model_in_dvcs_cache(old, uses, lock):
    run(old, "git init")
    with (old / "pipelines/sift/dvc.yaml").open("a") as edited:
        edited.write("# mine\n")
    if lock != "its own":
        (old / template.SIFT_LOCK).unlink()
    if lock == "the placeholder":
        (old / template.SIFT_LOCK).write_bytes(template.first_sift_lock())
    assert "Stored data/sift/model" in kegcl_in(old, "init", "--upgrade", ".").stdout
    assert "Stored" not in kegcl_in(old, "init", "--upgrade", ".").stdout
    shutil.rmtree(old / "data/sift/model")
    texts, (label, probability) = uses["labels"][0]
    found = kegcl.sift.load(old / "data/sift/model").label(*texts)
    assert found == (label, pytest.approx(probability, abs=1e-5))
