"""Prepared data on a node that has a GPU, and neither spaCy nor DVC."""

import tarfile

import pytest
import torch

import kegcl
from tests.commands import run
from tests.imports import ROOT

STILL = {"augment": {"node_drop": 0, "edge_drop": 0}, "scorer.dropout": 0, "lm.dropout": 0}


@pytest.fixture
def prepared_project(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/release/c6e7c8f.tar.xz") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)  # its language model is named by a relative path
    return tmp_path


def test_training_and_evaluating_import_neither(prepared_project):
    code = """
import sys
sys.modules |= dict.fromkeys(name for name in sys.modules if name.startswith(("spacy", "dvc")))
import kegcl
data = kegcl.Prepared.load(".")
print(kegcl.evaluate(kegcl.train(data), data).accuracy)
"""
    assert 0 < float(run(prepared_project, f"python -c '{code}'").split()[-1]) < 1


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_gpu_trains_the_model_of_a_cpu(prepared_project, precision):
    data, results = kegcl.Prepared.load("."), {}
    for device in ("cpu", "cuda"):
        changes = STILL | {"train.precision": precision, "train.epochs": 2}
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.max_memory_allocated()
        model = kegcl.train(data, changes, device=device)
        assert (torch.cuda.max_memory_allocated() > before) == (device == "cuda")
        results[device] = [
            kegcl.evaluate(model, data).loss,
            *(at["loss"] for at in model.history.steps),
        ]
    assert results["cuda"] == pytest.approx(
        results["cpu"], abs=1e-3 if precision == "float32" else 5e-2
    )
