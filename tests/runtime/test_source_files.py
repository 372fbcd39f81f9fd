"""Which code a stage depends on, against what Python really imports."""

import json
import shutil

import pytest

from kegcl._runtime import source_files as tracking
from kegcl.fingerprints import FINGERPRINTS, write_fingerprints
from tests.commands import ALL_STAGES, run
from tests.factories import write_files
from tests.imports import ROOT, source_files

LOADED = """
import json, runpy, sys
runpy.run_module(sys.argv[1], run_name="__main__")
print(json.dumps([getattr(each, "__dict__", {}).get("__file__") for each in sys.modules.values()]))
"""


def loaded_files(folder, module, root):
    files = json.loads(run(folder, f"python -c '{LOADED}' {module}").splitlines()[-1])
    return {each.removeprefix(f"{root}/") for each in files if each and each.startswith(f"{root}/")}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(ALL_STAGES))
def test_a_stage_loads_no_file_that_is_not_tracked(name, project):
    loaded = loaded_files(project, f"stages.{name}", ROOT)
    loaded = {each for each in loaded if each.startswith("kegcl/")}
    assert f"kegcl/qa/steps/_{name}.py" in loaded
    # What only the checks import is read to refuse a run, and never to write its output.
    checks = tracking.Imports(ROOT)._imported("kegcl/qa/_reading/preflight.py")
    allowed = set().union(*map(source_files, checks)) if name == "download" else set()
    assert loaded - source_files(f"stages/{name}.py") - allowed <= tracking._UNTRACKED


def test_packages_relative_imports_and_lazy_names_are_followed(tmp_path):
    lazy = "import lazy_loader\n__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]"
    files = {
        "script.py": "import one.deep.inner\nfrom lazy import used\nimport lazy as z\nz.other",
        "one/__init__.py": "from .sibling import *",
        "one/sibling.py": "from typing import *\nif TYPE_CHECKING:\n    import typed",
        "one/deep/__init__.py": "from .. import above",
        "one/deep/inner.py": "def f():\n    from . import late\nf()",
        "lazy/__init__.py": lazy,
        "lazy/__init__.pyi": "from ._a import used\nfrom ._b import other\nfrom ._c import unused",
        "lazy/_a/__init__.py": "used = 1",
        "lazy/_b.py": "other = 1",
        **dict.fromkeys(["one/above.py", "one/deep/late.py", "typed.py", "lazy/_c.py"], ""),
    }
    found = tracking.source_files("script.py", write_files(tmp_path, files))
    assert {*found} == loaded_files(tmp_path, "script", tmp_path) | {"script.py"}
    assert len(found) == 10


def test_a_lazy_name_may_be_its_modules_name_too(tmp_path):
    files = {
        "script.py": "from lazy import run",
        "lazy/__init__.pyi": "from .run import run",
        **dict.fromkeys(["lazy/__init__.py", "lazy/run.py"], ""),
    }
    found = tracking.source_files("script.py", write_files(tmp_path, files))
    assert {*found} == {"script.py", "lazy/__init__.py", "lazy/run.py"}


def test_libraries_beside_an_installed_kegcl_are_not_its_code(tmp_path, monkeypatch):
    files = {"kegcl/a.py": "import library, kegcl.b", "kegcl/b.py": "", "library/__init__.py": ""}
    monkeypatch.setattr(tracking, "_PACKAGE_PARENT", write_files(tmp_path, files))
    assert tracking.module_files("kegcl.a") == [tmp_path / "kegcl/a.py", tmp_path / "kegcl/b.py"]


def test_an_old_import_path_leads_to_the_code_that_it_now_names(tmp_path):
    script = "from kegcl.qa.reasoner import GraphReasoner\nfrom kegcl import artifacts"
    found = tracking.source_files("script.py", write_files(tmp_path, {"script.py": script}))
    assert {"kegcl/qa/_modeling/reasoner.py", "kegcl/nn/fusion.py", "kegcl/_io/files.py"} < {*found}
    assert loaded_files(tmp_path, "script", ROOT) & {*found} > {"kegcl/qa/_modeling/reasoner.py"}


@pytest.fixture
def reruns(tmp_path, monkeypatch):
    """The main stages whose fingerprints an edit of a copy of the code changes."""
    for name in ("kegcl", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    monkeypatch.setattr(tracking, "_PACKAGE_PARENT", tmp_path)

    def fingerprints():
        write_fingerprints(tmp_path)
        return {path.stem: path.read_text() for path in (tmp_path / FINGERPRINTS).glob("*.json")}

    def after(file, old, new):
        before, text = fingerprints(), (tmp_path / file).read_text()
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new, 1))
        return {name for name, content in fingerprints().items() if content != before[name]}

    return after


@pytest.mark.parametrize(
    ("old", "new", "stages"),
    [
        ("hints: bool = False", "hints: bool = True", {"retrieve", "train"}),
        (" edges: bool = True", " edges: bool = False", {"read_graph", "train"}),
        ("fusion: bool = True", "fusion: bool = False", {"train"}),
        ('ENCODER_NAMES = ("kegcl",', 'ENCODER_NAMES = ("kegcl", "new",', {"train"}),
        (
            "    answer: _Column | None = None",
            '    answer: _Column = "a"',
            {"read_questions", "train"},
        ),
    ],
)
def test_a_default_reruns_the_stages_that_read_it(reruns, old, new, stages):
    assert reruns("kegcl/params.py", old, new) == stages


def test_a_module_that_becomes_a_package_is_still_followed(reruns, tmp_path):
    module = tmp_path / "kegcl/qa/_modeling/reasoner.py"
    module.with_suffix("").mkdir()
    module.rename(module.with_suffix("") / "__init__.py")
    assert reruns("kegcl/nn/fusion.py", "-0.5", "-1") == {"train", "evaluate"}


def test_a_syntax_error_is_left_for_its_own_stage_to_report(reruns):
    assert reruns("kegcl/qa/_prepare/retrieval.py", "class ", "clas ") == {"retrieve", "evaluate"}


def test_a_package_that_a_helper_hands_on_is_followed(tmp_path):
    files = {
        "script.py": "from helper import steps\nsteps.train",
        "helper.py": "from kegcl.qa import steps",
    }
    found = tracking.source_files("script.py", write_files(tmp_path, files))
    assert "kegcl/qa/_modeling/reasoner.py" in found
    assert "kegcl/qa/steps/_ground.py" not in found


def test_a_stage_of_ones_own_reruns_no_other(reruns):
    assert not reruns("dvc.yaml", "stages:\n", "stages:\n  mine: {cmd: python -m stages.mine}\n")


def test_an_import_that_dvc_does_not_watch_is_warned_of(reruns, tmp_path, capsys):
    write_files(tmp_path, {"helper.py": ""})
    assert reruns("stages/ground.py", "from kegcl ", "import helper\nfrom kegcl ") == {"ground"}
    assert capsys.readouterr().err.count("a stage imports 'helper.py', and an edit") == 1
