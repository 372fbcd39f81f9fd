"""The released import paths, and the tracking of a released project's code through them."""

import pickle
import re
import shutil
import tarfile
from importlib import import_module
from pathlib import Path

import pytest

from kegcl._aliases import ALIASES
from tests.commands import kegcl_in, run, set_author, stages_run
from tests.imports import ROOT


def test_an_old_path_is_the_very_module_or_has_the_very_names():
    for old, new in ALIASES.items():
        assert not ROOT.joinpath(*old.split(".")).with_suffix(".py").exists()
        if len(new) == 1:
            assert import_module(old) is import_module(*new)
    names = {}
    exec("from kegcl.artifacts import *\nimport kegcl.qa.evaluation", names)
    assert names["write_json"] is import_module("kegcl._io.files").write_json
    assert "TableFormat" in names
    assert names["kegcl"].qa.evaluation.summarize.__module__ == "kegcl.qa._data.predictions"
    assert pickle.loads(b"ckegcl.qa.questions\nQuestion\n.") is names["kegcl"].Question


def test_the_errors_come_with_the_package():
    assert "InputError" in run(ROOT, "python -c 'import kegcl; print(kegcl.errors.InputError)'")


def test_reading_groundings_by_the_old_path_needs_no_matcher():
    code = "import sys; from kegcl.qa.groundings import load_groundings; print(*sys.modules)"
    loaded = run(ROOT, f"python -c '{code}'").split()
    assert "kegcl.qa._data.groundings" in loaded
    assert "kegcl.knowledge._linking.words" not in loaded


@pytest.mark.slow
def test_a_released_project_reruns_what_changed_before_and_after_its_upgrade(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "c6e7c8f.tar.xz") as archive:
        archive.extractall(project := tmp_path / "old")
    installed = shutil.copytree(ROOT / "kegcl", tmp_path / "packages/kegcl")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    run(project, "git init")
    set_author(project)
    (project / "data/checked").mkdir()
    repro = "dvc repro --single-item fingerprint read_graph tokenize train"
    for _ in ("with its own scripts", "with today's"):
        output = run(project, repro)
        assert "Epoch 1: dev" in output
        assert "note: data/sample/conceptnet.csv" in output
        for file in ("qa/_prepare/contexts.py", "qa/_modeling/reasoner.py", "cli/main.py"):
            with (installed / file).open("a") as code:
                code.write("# changed\n")
        assert stages_run(run(project, repro)) == {"fingerprint", "tokenize", "train"}
        assert kegcl_in(project, "init", "--upgrade", ".").exit_code == 0
        run(project, "dvc repro --single-item fingerprint read_corpus search")


def test_a_key_that_its_pipeline_cannot_serve_is_refused_until_the_upgrade_adds_it(tmp_path):
    with tarfile.open(Path(__file__).parent / "c6e7c8f.tar.xz") as archive:
        archive.extractall(tmp_path)
    before = (file := tmp_path / "params.yaml").read_text()
    file.write_text(before.replace("\ngraph:\n", "\ngraph:\n  edges: false\n"))
    assert "older than graph.edges: false" in kegcl_in(tmp_path, "check").stderr
    for section, line in [
        ("lm", "layout: packed"),
        ("context", "facts: 1"),
        ("retrieve", "routes: 2"),
        ("sources", "corpus: params.yaml"),
    ]:
        file.write_text(re.sub(f"\n{section}:.*\n", f"\n{section}:\n  {line}\n", before))
        assert f"older than {section}." in kegcl_in(tmp_path, "check").stderr
    file.write_text(before)
    keys = (
        "context.min_sentence_score, context.sentences, graph.edges, graph.noise, lm.layout, "
        "retrieve.routes, sources.corpus"
    )
    assert f"Added {keys}" in kegcl_in(tmp_path, "init", "--upgrade", ".").stdout
    assert (tmp_path / "params.yaml.1.bak").read_text() == before
    added = re.sub(
        r"  (min_sentence_score|sentences|edges|noise|layout|routes|corpus): .*\n",
        "",
        file.read_text(),
    )
    assert added.split() == before.split()
    file.write_text(file.read_text().replace("  edges: true", "  edges: false"))
    assert kegcl_in(tmp_path, "check").exit_code == 0
    assert "Added" not in kegcl_in(tmp_path, "init", "--upgrade", ".").stdout


def test_a_released_project_gets_the_csqa_cpu_that_it_can_run(tmp_path):
    with tarfile.open(Path(__file__).parent / "c6e7c8f.tar.xz") as archive:
        archive.extractall(tmp_path)
    result = kegcl_in(tmp_path, "preset", "csqa-cpu")
    assert (result.exit_code, "this is csqa-mini" in result.stdout) == (0, True)
    assert "all-MiniLM-L12-v2" in (tmp_path / "params.yaml").read_text()
