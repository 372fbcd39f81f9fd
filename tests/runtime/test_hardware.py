import re

import pytest
import torch

from kegcl._runtime import hardware, onednn
from kegcl._runtime.hardware import uses_bfloat16
from tests import regression


@pytest.mark.parametrize(
    ("name", "features", "expected"),
    [
        ("Intel Xeon", ["avx512_bf16"], False),
        ("Intel Xeon", ["avx512_bf16", "amx_bf16"], True),
        ("AMD EPYC", ["avx512_bf16"], True),
        ("AMD EPYC", [], False),
        ("Neoverse V1", ["bf16"], True),
        ("Apple M2", ["bf16"], False),
    ],
)
def test_automatic_precision(monkeypatch, name, features, expected):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    found = {"cpu_name": name} | dict.fromkeys(features, True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: found)
    assert uses_bfloat16("auto", torch.device("cpu")) == expected
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    assert not uses_bfloat16("auto", torch.device("cpu"))


@pytest.mark.parametrize("hidden", [False, True])
def test_a_gpu_that_torch_cannot_use_is_warned_of_once(monkeypatch, tmp_path, capsys, hidden):
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'NVIDIA A100, 535.1'\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "" if hidden else "0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    hardware._warn_of_an_unusable_gpu.cache_clear()
    assert hardware.best_device() == hardware.best_device() == torch.device("cpu")
    assert capsys.readouterr().err.count("NVIDIA A100, with driver 535.1") == (not hidden)


def test_training_says_where_and_in_what_precision_it_runs(capsys):
    regression.train(regression.Regression())
    assert re.search(r"Training on the [CG]PU \(.+\) in float32\.", capsys.readouterr().err)


def test_a_torch_without_the_private_linear_operations_keeps_its_plain_layers(monkeypatch):
    monkeypatch.setattr(onednn, "_PRIVATE_OPERATIONS", ("_no_such_operation",))
    onednn.use_onednn(model := torch.nn.Sequential(layer := torch.nn.Linear(2, 2)))
    assert model[0] is layer
