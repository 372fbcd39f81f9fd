"""The CPU's compiled attention against the same in torch's operations."""

import pytest
import torch

from kegcl.nn._kernels.additive_attention import attend
from kegcl.nn.graph import edge_kind_count
from tests.factories import random_structure
from tests.oracles import assert_same_function, features


@pytest.mark.parametrize("dropout", [0.0, 0.4])
@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("bias_scale", [None, 1, 300], ids=["no kinds", "kinds", "overflowing"])
def test_values_and_gradients(dropout, masked, bias_scale):
    graph = random_structure(900, 5000)
    values, ends, bias = (
        features(900, 3, 5),
        features(900, 3, 2),
        features(3, edge_kind_count(3, 5)),
    )
    mask = torch.rand(5000).mul(2).sub(1).relu().double() if masked else None

    def out(may_compile):
        torch.manual_seed(1)
        parts = values, ends, bias_scale and bias_scale * bias, graph, mask
        return attend(*parts, dropout=dropout, may_compile=may_compile)

    compiled = out(True)
    assert "Attend" in compiled.grad_fn.name()
    assert_same_function(compiled, out(False), [values, ends, *([bias] if bias_scale else [])])
