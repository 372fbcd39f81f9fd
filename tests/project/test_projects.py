"""`kegcl init`, from the checkout and from a wheel."""

import json
import re
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from kegcl._project import template
from kegcl.presets import preset_text
from kegcl.sift.presets import sift_preset_text
from tests.commands import ALL_STAGES, kegcl_in, run, set_author, stages_run
from tests.factories import tiny_changes, write_files
from tests.imports import ROOT
from tests.sift.factories import tiny_changes as sift_changes


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_project_is_committed_with_the_checkouts_own_pipeline(tmp_path):
    assert kegcl_in(tmp_path, "init", "new project").exit_code == 0
    project = tmp_path / "new project"
    assert run(project, "git status --porcelain --ignored") == ""
    ours, theirs = (YAML(typ="safe").load(at / "dvc.yaml")["stages"] for at in (ROOT, project))
    assert ours.pop("fingerprint")["deps"] == ["kegcl", "stages"]
    assert theirs.pop("fingerprint")["always_changed"]
    assert ours == theirs
    assert all((project / stage["deps"][0]).is_file() for stage in theirs.values())
    assert json.loads((project / "metrics/eval.json").read_text())["dataset"] == "sample"


@pytest.mark.parametrize(
    "name", ["params.yaml", "stages/train.py", "data", "data/model/mine", "dvc.lock", "dvc.yaml/x"]
)
def test_nothing_is_written_where_a_users_file_would_be_lost(tmp_path, name):
    result = kegcl_in(write_files(tmp_path, {name: "mine"}), "init", ".")
    assert result.exit_code == 1
    assert f"would overwrite your {name.split('/')[0]}" in result.stderr
    assert contents(tmp_path) == {name: b"mine"}


def test_users_files_are_neither_changed_nor_committed(tmp_path):
    mine = {"README.md": b"mine", ".gitignore": b"data\n", "notes.txt": b"staged"}
    run(write_files(tmp_path, mine), "git init")
    run(tmp_path, "git add notes.txt")
    assert "Kept your own README.md, .gitignore" in kegcl_in(tmp_path, "init", ".").stdout
    assert mine.items() <= contents(tmp_path).items()
    assert run(tmp_path, "git status --porcelain") == "A  notes.txt\n?? .gitignore\n?? README.md\n"
    assert "is a kegcl project already" in kegcl_in(tmp_path, "init", ".").stderr


def test_git_without_an_author(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert "set git's user.name and user.email" in kegcl_in(tmp_path, "init", ".").stdout
    assert run(tmp_path, "git status --porcelain") == ""


def test_upgrade_replaces_old_files_and_keeps_edited_ones(tmp_path, monkeypatch):
    current = template.pipeline_files()
    old = {"stages/train.py": b"# old", "stages/ground.py": b"# old"}
    with monkeypatch.context() as patch:
        patch.setattr(template, "pipeline_files", lambda: current | old)
        kegcl_in(tmp_path, "init", ".")
    edited = dict.fromkeys(["stages/train.py", "stages/train.py.new", "dvc.yaml"], b"# mine")
    output = kegcl_in(write_files(tmp_path, edited), "init", "--upgrade", ".").stdout
    assert output.splitlines() == [
        "Updated stages/ground.py.",
        "Kept your stages/train.py. Merge stages/train.py.new.new into it.",
    ]
    expected = current | edited | {"stages/train.py.new.new": current["stages/train.py"]}
    assert expected.items() <= contents(tmp_path).items()
    assert "up to date" in kegcl_in(tmp_path, "init", "--upgrade", ".").stdout


@pytest.mark.slow
def test_wheel_in_a_new_environment(tmp_path, tiny_lm, monkeypatch):
    # Through the source archive, so that it too is shown to be whole.
    run(ROOT, f"python -m build --no-isolation --outdir {tmp_path}", cold=True)
    assert next(tmp_path.glob("*.tar.gz")).stat().st_size < 5e6, "it holds no data or cache"
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"kegcl"}

    run(tmp_path, f"{sys.executable} -m venv --without-pip environment")
    pip = f"{sys.executable} -m pip --python environment/bin/python"
    run(tmp_path, f"{pip} install --no-deps --no-index {wheel}")
    (packages,) = tmp_path.glob("environment/lib/*/site-packages")
    # The dependencies are borrowed, and stand beside kegcl as they do after a real install.
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "kegcl" not in each.name and each.suffix != ".pth":
            (packages / each.name).symlink_to(each)
    run(tmp_path, "environment/bin/kegcl init project")
    kegcl_in(tmp_path, "init", "from-checkout")
    project = tmp_path / "project"
    assert contents(project) == contents(tmp_path / "from-checkout")
    shutil.rmtree(tmp_path / "from-checkout")
    monkeypatch.setenv("PYTHONPATH", str(packages))
    for python in ("../environment/bin/python", "python"):
        assert str(packages) in run(project, f"{python} -c 'import kegcl; print(kegcl.__file__)'")
    count = 'import kegcl; print(kegcl.read_questions(params=kegcl.load_preset("sample")))'
    assert "40 dev" in run(tmp_path, f"python -c '{count}'"), "the sample needs no project"

    set_author(project)
    changes = tiny_changes(tiny_lm)
    del changes["sources"]
    (project / "params.yaml").write_text(preset_text("sample", changes))
    assert stages_run(run(project, "dvc repro")) == ALL_STAGES | {"fingerprint"}
    diff = run(project, "dvc metrics diff")
    assert "dev.loss" in diff
    assert "WARNING" not in diff
    citation = project / "pipelines/citation/params.yaml"
    own = re.sub(r"models: \[[^]]*]", "models: [gcn]", citation.read_text()).replace("200", "5")
    citation.write_text(own.replace("[cora, citeseer, pubmed]", "[custom]"))
    assert "gcn on custom" in run(project, "dvc repro pipelines/citation/dvc.yaml:nodes")
    sift = sift_changes(tiny_lm, model="syntax")
    del sift["sources"]
    (project / "pipelines/sift/params.yaml").write_text(sift_preset_text("sample", sift))
    run(project, "dvc repro pipelines/sift/dvc.yaml:evaluate")
    assert json.loads((project / "metrics/sift/eval.json").read_text())["model"] == "syntax"
    label = "sift", "label", "A dog ran.", "An animal ran."
    before = kegcl_in(project, *label).stdout
    typo = "-S pipelines/sift/params.yaml:lm.pooling=maen"
    run(project, f"dvc exp run {typo} pipelines/sift/dvc.yaml:train", check=False)
    assert not (project / "data/sift/model").exists()
    assert kegcl_in(project, *label).stdout == before != ""
    run(project, "dvc checkout data/sift/model")
    assert (project / "data/sift/model/sift.json").exists()
    assert "Wrote report.html" in run(project, "kegcl report")

    with (packages / "kegcl/qa/_prepare/contexts.py").open("a") as file:
        file.write("# upgraded\n")
    assert "up to date" not in run(project, "dvc status")
    assert stages_run(run(project, "dvc repro")) == {"fingerprint", "tokenize", "evaluate"}
