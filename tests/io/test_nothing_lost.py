"""Commands keep users' files, and damage to what kegcl keeps is noticed."""

import os
import shutil
import subprocess
import sys

import pytest
import torch

from kegcl._io import spool
from kegcl._io.ragged import Ragged
from kegcl._io.table_files import _cell
from kegcl.errors import KegclError
from kegcl.presets import preset_text
from kegcl.training.checkpoints import Checkpoint, Checkpoints
from kegcl.training.finished import FinishedRuns
from kegcl.training.history import History
from tests.commands import kegcl_in
from tests.factories import CASES, tiny_changes, write_files
from tests.imports import ROOT

ASK = "ask", "Where do fish live?", "-c", "river", "-c", "desert"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KEGCL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("command", "name"), [("preset", "params.yaml"), ("sift preset", "pipelines/sift/params.yaml")]
)
def test_a_preset_keeps_each_edited_file_and_no_other(tmp_path, command, name):
    write_files(tmp_path, {"dvc.yaml": ""})
    for number in (1, 2):
        write_files(tmp_path, {name: f"mine: {number}"})
        assert f"as {name}.{number}.bak" in kegcl_in(tmp_path, *command.split(), "sample").stdout
    assert "Kept" not in kegcl_in(tmp_path, *command.split(), "sample").stdout
    assert sorted(path.read_text() for path in tmp_path.rglob("*.bak")) == ["mine: 1", "mine: 2"]


def test_a_source_given_twice_is_refused(tmp_path):
    write_files(tmp_path, dict.fromkeys(["dvc.yaml", "a", "b"], ""))
    result = kegcl_in(tmp_path, "preset", "sample", "--conceptnet", "a", "--conceptnet", "b")
    assert "--conceptnet is given twice" in result.stderr
    assert not (tmp_path / "params.yaml").exists()


@pytest.mark.parametrize("source", ["mine", "mine/train.csv"])
def test_predictions_never_replace_a_source(project, tiny_lm, source):
    params = preset_text("sample", tiny_changes(tiny_lm, sources={"questions": source}))
    write_files(project, {"params.yaml": params + "typo: [", "mine/train.csv": "questions"})
    result = kegcl_in(project, "predict", CASES / "questions/context.jsonl", "-o", "mine/train.csv")
    assert "is part of sources.questions" in result.stderr
    assert (project / "mine/train.csv").read_text() == "questions"


@pytest.mark.parametrize("name", ["data/model/glossary.parquet", "data/questions.parquet"])
def test_predictions_never_replace_a_part_of_the_model_or_its_input(project, name):
    result = kegcl_in(project, "predict", CASES / "questions/context.jsonl", "-o", name)
    assert "would damage data/" in result.stderr


def test_ask_answers_whatever_params_yaml_holds_and_says_what_differs(project):
    file = project / "params.yaml"
    before, text = kegcl_in(project, *ASK), file.read_text()
    assert "params.yaml" not in before.stderr
    for edit, said in [("lambda: 0.5", "trained: 'lambda'"), ("lamda: 0.1", "did you mean lambda")]:
        file.write_text(text.replace("lambda: 0.1", edit))
        after = kegcl_in(project, *ASK)
        assert after.stdout == before.stdout
        assert said in after.stderr


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("a;=1+1", '"a;\'=1+1"'),
        ("=1", "'=1"),
        ("-1.5", "-1.5"),
        ("a\t @b", '"a\t\' @b"'),
        ("a-b", "a-b"),
    ],
)
def test_no_separator_makes_a_formula_of_a_cell(text, cell):
    assert _cell(text) == cell


def test_zeros_within_a_checkpoints_weights_are_noticed(cache, capsys):
    checkpoints, weights = Checkpoints("run"), {"weights": {"w": torch.ones(1000)}}
    checkpoints.save(Checkpoint(History(), weights))
    assert checkpoints.load().tensors["weights"]["w"].all()
    checkpoints.path.write_bytes(checkpoints.path.read_bytes()[:-40] + bytes(40))
    assert checkpoints.load() is None
    assert "checksum differs" in capsys.readouterr().err


def test_a_damaged_finished_run_is_made_again(cache, capsys):
    finished, made = FinishedRuns([]), []

    def fill(folder, _):
        made.append((folder / "weights").write_text("whole"))

    assert finished.folder("parser", fill) == finished.folder("parser", fill)
    (finished.folder("parser", fill) / "weights").write_text("who")
    assert (finished.folder("parser", fill) / "weights").read_text() == "whole"
    assert len(made) == 2
    assert finished.result("score", lambda: 0.25) == finished.result("score", lambda: 0) == 0.25
    (stored,) = cache.glob("finished/*/*.json")
    stored.write_text(stored.read_text().replace("0.25", "0.95"))
    assert finished.result("score", lambda: 0.5) == 0.5
    assert capsys.readouterr().err.count("is damaged") == 2


def test_a_cache_that_cannot_be_written_to_is_named_where_it_is_needed(
    cache, sample_run, monkeypatch
):
    cache.write_text("a file, which stops even root from writing within it")
    assert kegcl_in(sample_run, *ASK).exit_code == 0
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 4)
    for need in (
        lambda: spool.concatenate_columns([{"column": Ragged.from_rows([[1, 2, 3]])}]),
        lambda: FinishedRuns([]).folder("key", print),
    ):
        with pytest.raises(KegclError, match=r"cannot write to the cache .* set KEGCL_CACHE"):
            need()


COMPILED = """
import numpy as np
from kegcl._runtime.compiling import compiled
from kegcl.nn._kernels.vector_rows import dot

@compiled
def square(x):
    return dot(2, x, 0, x, 0)

print(square(np.array([3.0, 4.0])), bool(square.stats.cache_hits))
"""


@pytest.mark.slow
def test_compiled_code_follows_its_sources_and_survives_damage(tmp_path, cache):
    shutil.copytree(ROOT / "kegcl", tmp_path / "kegcl")
    write_files(tmp_path, {"script.py": COMPILED})

    def run():
        environment = os.environ | {"NUMBA_DISABLE_JIT": "0", "NUMBA_CACHE_DIR": ""}
        command = [sys.executable, "script.py"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    assert [run(), run()] == ["25.0 False", "25.0 True"]
    (code,) = cache.rglob("*.nbc")
    content = code.read_bytes()
    code.write_bytes(content[:500] + bytes(100) + content[600:])
    assert run() == "25.0 False"
    rows = tmp_path / "kegcl/nn/_kernels/vector_rows.py"
    rows.write_text(rows.read_text().replace("fmul(*rows)", "fadd(*rows)"))
    assert run() == "14.0 False"


def test_an_interrupted_stage_ends_with_one_line():
    code = (
        "from signal import *; from kegcl import run_stage; signal(SIGINT, default_int_handler);"
        "run_stage(raise_signal, lambda: SIGINT)"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode
    assert result.stderr.strip() == "Interrupted. The next run goes on from what was finished."
