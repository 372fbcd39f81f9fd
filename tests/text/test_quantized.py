"""Products in 8 bits, against the exact ones."""

import copy

import pytest
import torch

from kegcl._runtime.quantized import QuantizedProduct
from kegcl.text._fixed_weights import quantize_products
from tests.text.test_backbones import KINDS, QUESTIONS, adapted, gradients, vectors

pytestmark = pytest.mark.skipif(not QuantizedProduct.works(), reason="this CPU has no VNNI")
PRECISIONS = pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])


def error(got, expected):
    return float((got.float() - expected).norm() / expected.norm())


def test_whole_numbers_multiply_exactly():
    x, w = (torch.randint(-127, 128, (rows, 40)).float() for rows in (7, 5))
    x[:, 0], w[:, 1] = 127, -127  # so that every step is 1
    bias, low, up = (torch.randint(-3, 4, size).float() for size in ((5,), (7, 2), (5, 2)))
    assert torch.equal(QuantizedProduct(w)(x, bias, (low, up)), x @ w.T + bias + low @ up.T)


@PRECISIONS
def test_huge_columns_and_tiny_rows_keep_their_precision(dtype):
    x, w = torch.randn(50, 256), torch.randn(64, 256)
    x[:, :3] *= 300
    w[:, :3] /= 300
    x[1] *= 1e-12
    x[2] = 0
    expected, sizes = x @ w.T, x.abs().amax(dim=0)
    got = QuantizedProduct(w.to(dtype), sizes)(x.to(dtype))
    assert error(got, expected) < 0.02 > error(got[1] * 1e12, expected[1] * 1e12)
    assert got[2].abs().max() < 1e-20
    assert error(QuantizedProduct(w.to(dtype))(x.to(dtype)), expected) > 0.3


@PRECISIONS
@pytest.mark.parametrize("broken", [torch.nan, torch.inf])
def test_a_number_that_is_not_finite_spoils_its_own_row(dtype, broken):
    x = torch.randn(3, 16, dtype=dtype)
    x[1, 5] = broken
    got = QuantizedProduct(torch.randn(4, 16, dtype=dtype))(x)
    assert got.isfinite().any(dim=1).tolist() == [True, False, True]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gpt2"])  # it has no nn.Linear
def test_the_gradients_are_near_those_of_pefts_own_layers(kind):
    text = adapted(kind)
    rounded = copy.deepcopy(text)
    with torch.no_grad():
        quantize_products(rounded.lm, lambda: vectors(rounded, QUESTIONS))
    got, expected = gradients(rounded), gradients(text)
    got, expected = (torch.cat([at[name].flatten() for name in expected]) for at in (got, expected))
    assert 1e-4 < error(got, expected) < 0.15
