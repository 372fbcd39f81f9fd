"""Products with weights that do not change, in 8 bits on a CPU."""

from typing import Self

import numpy as np
import torch
from torch import Tensor

from kegcl._runtime.compiling import compiled_for_floats

_EXACT_COLUMNS, _USUAL_ROWS = 16, 768
_LARGEST, _ZERO = 127, 128


class QuantizedProduct:
    """out ≈ x Wᵀ + b + L Uᵀ, with each row of x and of W rounded to 255 even steps.

    A language model's inputs have a few huge columns, beside which the rest would round to nothing.
    `sizes` gives each column's largest value on some real input. The largest columns are then
    multiplied exactly, along with L, and the other large ones pass the root of their size to W.

    Shapes: x [rows, in], W [out, in], L [rows, rank], U [out, rank] → [rows, out].
    """

    def __init__(self, weight: Tensor, sizes: Tensor | None = None) -> None:
        exact = 0 if sizes is None else min(_EXACT_COLUMNS, len(sizes) // 8)
        sizes = torch.ones(weight.shape[1]) if sizes is None else sizes.float().clamp(min=1e-6)
        self._exact = sizes.topk(exact).indices
        self._exact_weight = weight[:, self._exact]
        moved = (sizes / sizes.median()).clamp(min=1).sqrt()
        self._factors = (1 / moved).index_fill(0, self._exact, 0).numpy()
        rest = weight.contiguous() * moved.index_fill(0, self._exact, 0)
        self._steps = rest.abs().amax(dim=1).clamp(min=1e-30) / _LARGEST
        whole = rest.div_(self._steps[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, [_USUAL_ROWS, whole.shape[1]])
        # oneDNN is fastest with unsigned inputs, and is not told of their zero.
        self._offset = -_ZERO * rest.sum(dim=1) * self._steps
        self._zeros = torch.zeros(len(whole), dtype=torch.long)

    @staticmethod
    def works() -> bool:
        """Without VNNI, sums would overflow 16 bits, and be no faster."""
        has_operations = torch.backends.mkldnn.is_available() and all(
            hasattr(torch.ops.onednn, name) for name in ("qlinear_prepack", "qlinear_pointwise")
        )
        return has_operations and bool(torch.cpu.get_capabilities().get("avx512_vnni"))

    def __call__(
        self, x: Tensor, bias: Tensor | None = None, low_rank: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        x, is_half = x.detach().contiguous(), x.dtype == torch.bfloat16
        whole, steps = torch.empty(x.shape, dtype=torch.uint8), torch.empty(len(x), 1)
        bits = x.view(torch.int16 if is_half else torch.int32).numpy()
        _round_rows(bits, 16 * is_half, self._factors, whole.numpy(), steps.numpy())
        weight = self._packed, self._steps, self._zeros, self._offset
        out = torch.ops.onednn.qlinear_pointwise(
            whole, 1, 0, *weight, 1, 0, x.dtype, "none", [], ""
        )
        steps = steps.to(x.dtype)
        out = out.mul_(steps) if bias is None else torch.addcmul(bias, out, steps, out=out)
        exact = [(x.index_select(1, self._exact), self._exact_weight), *filter(None, [low_rank])]
        low, up = (torch.cat(parts, dim=1) for parts in zip(*exact, strict=True))
        return out.addmm_(low, up.T)

    def __deepcopy__(self, _: object) -> Self:
        return self  # it never changes, and torch cannot copy it


@compiled_for_floats
def _round_rows(
    bits: np.ndarray, shift: int, factors: np.ndarray, whole: np.ndarray, steps: np.ndarray
) -> None:
    """x · factors ≈ (whole − 128) · steps. `bits` << `shift` are x's bits as float32."""
    row = np.empty(len(factors), np.float32)
    row_bits = row.view(np.int32)
    for at in range(len(bits)):
        for column in range(len(row)):
            value = np.int32(np.int32(bits[at, column]) << shift).view(np.float32)
            row[column] = value * factors[column]
        # As whole numbers, sizes compare in vector instructions, and a NaN is the largest.
        largest = np.int32(1 << 28)
        for column in range(len(row)):
            largest = max(largest, np.int32(row_bits[column] & 0x7FFFFFFF))
        step = np.float32(np.int32(largest).view(np.float32) / np.float32(_LARGEST))
        # Up to the next number that bfloat16 holds exactly.
        steps[at, 0] = np.int32((step.view(np.int32) + 0xFFFF) & -0x10000).view(np.float32)
        inverse = np.float32(1) / steps[at, 0]
        for column in range(len(row)):
            whole[at, column] = np.uint8(np.int32(row[column] * inverse + np.float32(_ZERO + 0.5)))
