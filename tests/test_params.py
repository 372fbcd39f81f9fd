import re
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from kegcl.cli.main import app
from kegcl.errors import KegclError
from kegcl.params import load_params
from kegcl.presets import PRESETS, load_preset, preset_text
from tests.imports import ROOT


def load_edited(tmp_path, old, new):
    text, count = re.subn(old, new, preset_text("sample"), count=1)
    assert count == 1
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_params(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lambda:", "lamda:", "unknown parameter lamda; did you mean lambda?"),
        ("  epochs:", "  Epoch:", "unknown parameter train.Epoch; did you mean train.epochs?"),
        ("seed: 0\n", "", "parameter seed is missing"),
        ("lambda: 0.1", "lambda: -1", "lambda: should be greater than or equal to 0, got -1"),
        ("lambda: 0.1", "lambda: 0,2", "lambda: should be a valid number, got '0,2'"),
        ("lambda: 0.1", "lambda: true", "lambda: should be a valid number, got True"),
        ("lambda: 0.1", "lambda: .inf", "lambda: should be a finite number"),
        (r" epochs: \d+", " epochs: 1.5", "train.epochs: should be a valid integer, got 1.5"),
        ("encoder: kegcl", "encoder: gnn", "graph.encoder: should be kegcl, gcn, rgcn, gat,"),
        ("blocks: null", "blocks: 7", "must be a multiple of graph.blocks (7)"),
        (r"bases: null.*\n  blocks: null", "bases: 2\n  blocks: 2", "exclude each other"),
        ("heads: 4", "heads: 7", "must be a multiple of graph.heads (7)"),
        (r"  max_nodes: \d+(\n  .*)+", "  - 3", "retrieve: expected a section"),
        ("seed: 0", "seed: 0\nseed: 1", 'params.yaml:5: found duplicate key "seed"'),
        ("enabled: false", "enabled: true", "wiktionary_api.contact: Wiktionary asks for"),
        (
            "contact: null",
            r'contact: "a@b.org\\nX: y"',
            "wiktionary_api.contact: should be an email",
        ),
        (r"sha256: \w+", "sha256: abc", "download.csqa_train.sha256: should be 64 hexadecimal"),
        (r"url: \S+", "url: /etc", "wiktionary_api.url: should be an http or https address"),
        ("processes: 1", "processes: 17", "train.batch_size (16) is shared among the processes"),
        ("dev_share: 0.1", "dev_share: 0.9", "leave nothing to train on"),
        ("version: 1", "version: 2", "version 2 is newer"),
    ],
)
def test_a_fault_is_one_line_that_names_the_key(tmp_path, old, new, message):
    with pytest.raises(KegclError, match=re.escape(message)) as raised:
        load_edited(tmp_path, old, new)
    assert "\n" not in str(raised.value)


def test_reads_numbers_as_dvc_writes_them(tmp_path):
    assert load_edited(tmp_path, "lambda: 0.1", "lambda: 2e-05").lambda_ == 0.00002


def test_a_choice_of_words_may_be_in_any_case(tmp_path):
    assert load_edited(tmp_path, "encoder: kegcl", "encoder: None").graph.encoder == "none"


def test_every_parameter_is_documented():
    page = (ROOT / "docs/parameters.md").read_text("utf-8")
    for name, value in load_preset("sample").model_dump(by_alias=True).items():
        for key in [f"{name}.{key}" for key in value] if isinstance(value, dict) else [name]:
            assert f"`{key}`" in page


@pytest.fixture
def kegcl(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    shutil.copy(ROOT / "dvc.yaml", tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    return lambda *arguments: CliRunner().invoke(app, arguments)


@pytest.mark.parametrize("name", PRESETS)
def test_preset_writes_valid_parameters(kegcl, name):
    assert kegcl("preset", name).exit_code == 0
    params = load_params()
    assert params.dataset == name.split("-")[0].replace("reader", "custom")
    assert params.lm.name.endswith("roberta-large") == (
        name.partition("-")[2] in ("", "large") and name not in ("sample", "reader")
    )
    assert params.questions.passage_field is None


def test_preset_makes_outside_paths_absolute_and_names_missing_sources(kegcl, tmp_path):
    (tmp_path / "my: #graph.csv").touch()
    (tmp_path / "project/terms.csv").touch()
    result = kegcl(
        "preset", "custom", "--conceptnet", "../my: #graph.csv", "--wiktionary", "terms.csv"
    )
    sources = load_params().sources
    assert (sources.conceptnet, sources.wiktionary) == (
        str(tmp_path / "my: #graph.csv"),
        "terms.csv",
    )
    assert re.findall(r"--(\w+)", result.output) == ["questions"]
    checked = kegcl("check")
    assert checked.exit_code == 1
    assert "sources.questions" in checked.output


def test_official_presets_ask_for_no_file_and_other_questions_are_not_the_sample(kegcl):
    assert kegcl("preset", "csqa").output.count("\n") == 1
    kegcl("preset", "sample", "--questions", "dvc.yaml")
    assert load_params().dataset == "custom"


def test_unknown_preset_leaves_the_file_alone(kegcl):
    kegcl("preset", "obqa")
    result = kegcl("preset", "csq")
    assert (result.exit_code, load_params().dataset) == (1, "obqa")
    assert "choose from sample, csqa" in result.output


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-c", "from kegcl.cli.main import app; app()"]
    result = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "spacy", "pyarrow", "dvc"}
