"""dvc.yaml and the packages' imports stay true to the code."""

import json
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from benchmarks import evidence, sift_evidence
from kegcl._aliases import ALIASES
from kegcl.citation.params import load_citation_params
from kegcl.presets import load_preset
from kegcl.sift.params import load_sift_params
from tests.imports import ROOT, direct_imports, source_files
from tools import api_reference

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
del STAGES["fingerprint"]
PIPELINES = {
    name: YAML(typ="safe").load(ROOT / f"pipelines/{name}/dvc.yaml")["stages"]
    for name in ("citation", "sift")
}
SCRIPTS = STAGES | {
    f"{pipeline}/{name}": stage
    for pipeline in PIPELINES
    for name, stage in PIPELINES[pipeline].items()
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_stage_depends_on_its_fingerprint_and_is_a_few_lines_over_the_supported_api(name):
    assert SCRIPTS[name]["cmd"] == f"python -m stages.{name.replace('/', '.')}"
    assert f".kegcl/fingerprints/{name}.json" in SCRIPTS[name]["deps"]
    assert not any(each.endswith(".py") for each in SCRIPTS[name]["deps"])
    assert len((script := ROOT / f"stages/{name}.py").read_text().splitlines()) < 15
    assert direct_imports(script) <= {*api_reference.supported(), *api_reference.PACKAGES}


def test_pipelines_are_short_and_folders_small():
    for file in [ROOT / "dvc.yaml", *ROOT.glob("pipelines/*/dvc.yaml")]:
        assert len(file.read_text().splitlines()) <= 200, file
    sizes = Counter(path.parent for at in ("kegcl", "tests") for path in ROOT.glob(f"{at}/**/*.py"))
    assert max(sizes.values()) <= 25, sizes.most_common(1)


def test_no_stage_imports_what_dvc_ignores():
    ignored = re.findall("(?m)^/(.+)", (ROOT / ".dvcignore").read_text())
    assert all((ROOT / each).is_dir() for each in ignored)
    used = {file for name in SCRIPTS for file in source_files(f"stages/{name}.py")}
    assert not [file for file in used if file.startswith(tuple(ignored))]


@pytest.mark.parametrize("name", sorted(STAGES.keys() - {"train", "evaluate"}))
def test_preprocessing_imports_none_of_the_model(name):
    model = "kegcl/nn/", "kegcl/qa/_modeling/", "kegcl/training/"
    assert not [file for file in source_files(f"stages/{name}.py") if file.startswith(model)]


def test_every_parameter_reruns_some_stage():
    listed = {key for stage in STAGES.values() for key in stage["params"]}
    # These change how Wiktionary is asked, and not what it answers.
    listed |= {"wiktionary_api.contact", "wiktionary_api.requests_per_minute"}
    for name, value in load_preset("sample").model_dump(by_alias=True, exclude={"version"}).items():
        assert name in listed or {f"{name}.{key}" for key in value} <= listed


@pytest.mark.parametrize(
    ("pipeline", "load", "page"),
    [("citation", load_citation_params, "citation"), ("sift", load_sift_params, "sift-parameters")],
)
def test_other_pipelines_parameters_rerun_some_stage_and_are_documented(pipeline, load, page):
    file, text = f"pipelines/{pipeline}/params.yaml", (ROOT / f"docs/{page}.md").read_text("utf-8")
    stages = [stage for stage in PIPELINES[pipeline].values() if "params" in stage]
    listed = {key for stage in stages for key in stage["params"][0][file]}
    for name, value in load(ROOT / file).model_dump().items():
        assert name in {*listed, "version"} or {f"{name}.{key}" for key in value} <= listed
        for key in value if isinstance(value, dict) else [name]:
            assert f"{key}`" in text


@pytest.mark.parametrize("page", evidence.PAGES, ids=lambda page: page.name)
def test_page_shows_the_stored_results(page):
    assert evidence.current_page(page) == page.read_text("utf-8")


@pytest.mark.slow
def test_sift_page_shows_the_stored_results(real_data):
    assert sift_evidence.current_page(real_data) == sift_evidence.PAGE.read_text("utf-8")


@pytest.mark.parametrize("name", ["retrieve", "encode", "train"])
def test_gpu_stages_need_neither_spacy_nor_dvc(name):
    """`evaluate` grounds open questions, so test_bare_node.py runs it without spaCy instead."""
    modules = {each for path in source_files(f"stages/{name}.py") for each in direct_imports(path)}
    assert "torch" in modules
    assert not {module.split(".")[0] for module in modules} & {"spacy", "dvc"}


#: Which other packages each may import, besides `_io`, `_runtime` and the modules in kegcl/ itself.
MAY_IMPORT = {
    **{package: set() for package in ("", "_io", "_runtime", "presets")},
    **{package: set() for package in ("knowledge", "text", "nn", "training")},
    "citation": {"nn", "training"},
    "sift": {"text", "nn", "training", "presets"},
    "qa": {"knowledge", "text", "nn", "training", "presets"},
    "_project": {"presets"},
    "cli": {"_project", "knowledge", "text", "presets", "qa", "sift"},
}


def test_imports_point_one_way_and_by_todays_paths():
    for path in ROOT.glob("kegcl/**/*.py"):
        package = next(iter(path.relative_to(ROOT / "kegcl").parent.parts), "")
        modules = [module.split(".") for module in direct_imports(path)]
        assert not {each[0] for each in modules} & {"stages", "benchmarks", "tests"}, path
        used = {each[1] for each in modules if each[0] == "kegcl" and each[1:]} & MAY_IMPORT.keys()
        assert used <= MAY_IMPORT[package] | {package, "_io", "_runtime"}, path
        assert not {".".join(each[:end]) for each in modules for end in (2, 3)} & {*ALIASES}, path


def test_a_new_module_is_private_unless_the_reference_lists_it():
    rows = map(json.loads, (ROOT / "tests/release/c6e7c8f.jsonl").read_text().splitlines())
    released = {name.partition(":")[0] for kind, name, _ in rows if kind == "names"}
    for path in ROOT.glob("kegcl/**/[!_]*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        assert "._" in module or module in released


def test_every_imported_package_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"]}
    sources = [*ROOT.glob("kegcl/**/*.py"), *ROOT.glob("stages/**/*.py")]
    imported = {module.split(".")[0] for path in sources for module in direct_imports(path)}
    providers = packages_distributions()
    for name in imported - sys.stdlib_module_names - {"kegcl", "stages", "pydantic_core"}:
        assert declared & set(map(canonicalize_name, providers[name])), name
