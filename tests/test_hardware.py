import pytest
import torch

from kegcl.hardware import uses_bfloat16


@pytest.mark.parametrize(
    ("name", "features", "expected"),
    [
        ("Intel Xeon", ["avx512_bf16"], False),
        ("Intel Xeon", ["avx512_bf16", "amx_bf16"], True),
        ("AMD EPYC", ["avx512_bf16"], True),
        ("AMD EPYC", [], False),
        ("Neoverse V1", ["bf16"], True),
    ],
)
def test_automatic_precision(monkeypatch, name, features, expected):
    found = {"cpu_name": name} | dict.fromkeys(features, True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: found)
    assert uses_bfloat16("auto", torch.device("cpu")) == expected
