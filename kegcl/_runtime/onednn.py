"""Linear layers for inference on a CPU."""

import torch
from torch import Tensor, nn

_USUAL_ROWS = 256  # a hint for the layout; any number of rows works
# A torch without these keeps its plain layers.
_PRIVATE_OPERATIONS = ("_reorder_linear_weight", "_linear_pointwise")


class _OneDnnLinear(nn.Module):
    """out = W x + b, in float32 and without gradients. Shapes: [..., in] → [..., out]."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # Some models read a layer's weight to learn its type.
        self.weight, self.bias = layer.weight, layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self._packed, self.bias, "none", [], "")


def use_onednn(model: nn.Module) -> None:
    """Run a frozen model's linear layers through oneDNN, where torch has it and would use MKL.

    MKL rearranges the weights at every call, which is much of the work for one question, and it
    leaves the widest instructions of AMD's processors unused.
    """
    is_built = torch.backends.mkldnn.is_available() and torch.backends.mkl.is_available()
    if not (is_built and all(hasattr(torch.ops.mkldnn, name) for name in _PRIVATE_OPERATIONS)):
        return
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear and layer.weight.device.type == "cpu":
                setattr(parent, name, _OneDnnLinear(layer))
