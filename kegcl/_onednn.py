"""Linear layers for inference on a CPU."""

import torch
from torch import Tensor, nn


class _OneDnnLinear(nn.Module):
    """out = W x + b, in float32 and without gradients. Shapes: [..., in] → [..., out]."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # Some models read a layer's weight to learn its type.
        self.weight, self.bias = layer.weight, layer.bias
        self._operands = [each.detach().to_mkldnn() for each in layer.parameters()]

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x.contiguous().to_mkldnn(), *self._operands).to_dense()


def use_onednn(model: nn.Module) -> None:
    """Run a frozen model's linear layers through oneDNN, where torch has it and would use MKL.

    MKL leaves the widest instructions of AMD's processors unused.
    """
    if not (torch.backends.mkldnn.is_available() and torch.backends.mkl.is_available()):
        return
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear and layer.weight.device.type == "cpu":
                setattr(parent, name, _OneDnnLinear(layer))
