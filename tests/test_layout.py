"""dvc.yaml and the packages' imports stay true to the code."""

import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from kegcl.citation.params import PARAMS_FILE, load_citation_params
from kegcl.presets import load_preset
from tests.imports import ROOT, direct_imports, source_files

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
CITATION = YAML(typ="safe").load(ROOT / "pipelines/citation/dvc.yaml")["stages"]
SCRIPTS = STAGES | {f"citation/{name}": stage for name, stage in CITATION.items()}


@pytest.mark.parametrize("name", SCRIPTS)
def test_stage_depends_on_exactly_the_code_it_imports(name):
    listed = {dep for dep in SCRIPTS[name]["deps"] if dep.endswith(".py")}
    assert listed == source_files(f"stages/{name}.py")


def test_every_parameter_reruns_some_stage():
    listed = {key for stage in STAGES.values() for key in stage["params"]}
    # These change how Wiktionary is asked, and not what it answers.
    listed |= {"wiktionary_api.contact", "wiktionary_api.requests_per_minute"}
    for name, value in load_preset("sample").model_dump(by_alias=True, exclude={"version"}).items():
        assert name in listed or {f"{name}.{key}" for key in value} <= listed


def test_every_citation_parameter_reruns_some_stage_and_is_documented():
    listed = {key for stage in CITATION.values() for key in stage["params"][0][str(PARAMS_FILE)]}
    page = (ROOT / "docs/citation.md").read_text("utf-8")
    for name, value in load_citation_params(ROOT / PARAMS_FILE).model_dump().items():
        assert name in {*listed, "version"}
        for key in value if isinstance(value, dict) else [name]:
            assert f"{key}`" in page


@pytest.mark.parametrize("name", ["retrieve", "encode", "train", "evaluate"])
def test_gpu_stages_need_neither_spacy_nor_dvc(name):
    modules = {each for path in source_files(f"stages/{name}.py") for each in direct_imports(path)}
    assert "torch" in modules
    assert not {module.split(".")[0] for module in modules} & {"spacy", "dvc"}


@pytest.mark.parametrize("package", ["knowledge", "nn", "training"])
def test_core_packages_do_not_import_their_users(package):
    for path in (ROOT / "kegcl" / package).glob("*.py"):
        assert not any(
            module.startswith(("kegcl.qa", "kegcl.citation", "kegcl.cli", "stages"))
            for module in direct_imports(path)
        )


def test_every_imported_package_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"]}
    sources = [*ROOT.glob("kegcl/**/*.py"), *ROOT.glob("stages/**/*.py")]
    imported = {module.split(".")[0] for path in sources for module in direct_imports(path)}
    providers = packages_distributions()
    for name in imported - sys.stdlib_module_names - {"kegcl", "stages", "pydantic_core"}:
        assert declared & set(map(canonicalize_name, providers[name])), name
