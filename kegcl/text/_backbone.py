"""A pretrained language model, pooled to one vector for each text."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

# Given a 2D mask, transformers asks the GPU whether it is all ones. These use a 4D one as it is.
_TAKES_4D_MASK = {"bert", "distilbert", "electra", "roberta", "xlm-roberta"}


class TextEncoder(nn.Module):
    """z = the last layer's first token, or the mean of its tokens.

    Shapes: input_ids, token_type_ids, attention_mask [texts, tokens] → [texts, width].
    """

    def __init__(self, lm: Any, *, pooling: Literal["first", "mean"]) -> None:
        super().__init__()
        self.lm = lm
        self.width: int = lm.config.hidden_size
        self._pooling = pooling
        self._takes_segments = getattr(lm.config, "type_vocab_size", 0) > 1
        self._takes_4d_mask = (
            lm.config.model_type in _TAKES_4D_MASK
            and getattr(lm.config, "_attn_implementation", None) == "sdpa"
            and not getattr(lm.config, "is_decoder", False)
        )
        self._frozen = False
        # Its output is never read, and a parameter with no gradient stalls distributed training.
        if getattr(lm, "pooler", None) is not None:
            lm.pooler.requires_grad_(False)

    def freeze(self) -> None:
        """Fix every weight, and keep dropout off."""
        self._frozen = True
        self.lm.requires_grad_(False).eval()

    def freeze_lowest(self, layers: int) -> None:
        """Fix the embeddings and the lowest layers, which spares their backward pass."""
        stack = self._layers()
        if not 0 < layers <= len(stack):
            raise ValueError(f"this model has {len(stack)} layers")
        # Weights are listed from the input up, so a final norm stays trainable.
        *_, highest = stack[layers - 1].parameters()
        for weight in self.lm.parameters():
            weight.requires_grad_(False)
            if weight is highest:
                break

    def recompute_activations(self) -> None:
        """Keep only each layer's input, and run the layer again in the backward pass."""
        for layer in self._layers():
            layer.forward = partial(checkpoint, _attending, layer.forward, use_reentrant=False)

    def _layers(self) -> nn.ModuleList:
        for module in self.lm.modules():
            if (
                isinstance(module, nn.ModuleList)
                and len(module) == self.lm.config.num_hidden_layers
            ):
                return module
        raise ValueError("this model's layers share their weights")

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.lm.train(mode and not self._frozen)
        return self

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.pool(self.states(input_ids, token_type_ids, attention_mask), attention_mask)

    def states(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The last layer, as [texts, tokens, width]."""
        segments = {"token_type_ids": token_type_ids} if self._takes_segments else {}
        mask = attention_mask.bool()[:, None, None] if self._takes_4d_mask else attention_mask
        output = _attending(self.lm, input_ids=input_ids, attention_mask=mask, **segments)
        return output.last_hidden_state.float()

    def pool(self, states: Tensor, attention_mask: Tensor) -> Tensor:
        if self._pooling == "first":
            return states[:, 0]
        return (states * attention_mask.unsqueeze(2)).sum(dim=1) / attention_mask.sum(1, True)


def _attending(forward: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Without AMX, a CPU's fused attention is several times slower in bfloat16 than the plain."""
    plain = torch.is_autocast_enabled("cpu") and not torch.cpu.get_capabilities().get("amx_bf16")
    with sdpa_kernel(SDPBackend.MATH) if plain else nullcontext():
        return forward(*args, **kwargs)
