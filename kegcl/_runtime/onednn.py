"""Products with weights that do not change, on a CPU."""

from typing import Self

import torch
from torch import Tensor, nn

from kegcl._runtime.hardware import uses_bfloat16

_USUAL_ROWS, _TRAINING_ROWS = 256, 768  # hints for the layout; any number of rows works
# A torch without these keeps its plain layers.
_PRIVATE_OPERATIONS = ("_reorder_linear_weight", "_linear_pointwise")


class _OneDnnLinear(nn.Module):
    """out = W x + b, without gradients. Shapes: [..., in] → [..., out]."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # Some models read a layer's weight to learn its type.
        self.weight, self.bias = layer.weight, layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self._packed, self.bias, "none", [], "")


class FixedProduct:
    """out = x Wᵀ + b + L Uᵀ, for a W in bfloat16.

    Arranging W once for oneDNN saves a fifth of each product's time, and takes as much memory as W.
    Shapes: x [rows, in], W [out, in], L [rows, rank], U [out, rank] → [rows, out].
    """

    def __init__(self, weight: Tensor) -> None:
        self._packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _TRAINING_ROWS)

    @staticmethod
    def works() -> bool:
        return _is_available() and uses_bfloat16("auto", torch.device("cpu"))

    def __call__(
        self, x: Tensor, bias: Tensor | None = None, low_rank: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        out = torch.ops.mkldnn._linear_pointwise(x.contiguous(), self._packed, bias, "none", [], "")
        return out.addmm_(low_rank[0], low_rank[1].T) if low_rank else out

    def __deepcopy__(self, _: object) -> Self:
        return self  # it never changes, and torch cannot copy it


def _is_available() -> bool:
    is_built = torch.backends.mkldnn.is_available() and torch.backends.mkl.is_available()
    return is_built and all(hasattr(torch.ops.mkldnn, name) for name in _PRIVATE_OPERATIONS)


def use_onednn(model: nn.Module) -> None:
    """Run a frozen model's linear layers through oneDNN, where torch has it and would use MKL.

    MKL rearranges the weights at every call, which is much of the work for one question, and it
    leaves the widest instructions of AMD's processors unused.
    """
    if not _is_available():
        return
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is not nn.Linear or not layer.weight.is_cpu:
                continue
            if layer.weight.dtype == torch.float32 or FixedProduct.works():
                setattr(parent, name, _OneDnnLinear(layer))
