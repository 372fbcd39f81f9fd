"""A pretrained language model, pooled to one vector for each text."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

from kegcl.errors import KegclError
from kegcl.text._families import is_decoder
from kegcl.text._packing import directed_states

# Given a 2D mask, transformers asks the GPU whether it is all ones. These use a 4D one as it is.
_TAKES_4D_MASK = {"bert", "distilbert", "electra", "roberta", "xlm-roberta"}


class TextEncoder(nn.Module):
    """z = the last layer's first token, its last, or the mean of its tokens.

    Shapes: input_ids, token_type_ids, attention_mask [texts, tokens] → [texts, width].
    """

    def __init__(self, lm: Any, *, pooling: Literal["first", "mean", "last"]) -> None:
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
        self._is_decoder = is_decoder(lm.config)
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

    def _adapt(self, rank: int, *, frozen_layers: int) -> None:
        """Fix every weight, and learn a low-rank change to each linear layer above the lowest."""
        from kegcl.text._adapters import add_adapters

        if not (part := self._layers()[frozen_layers:] if frozen_layers else self.lm):
            raise ValueError("lm.frozen_layers leaves no layer to adapt")
        add_adapters(self.lm, part, rank)

    def _limit_training(self, lora_rank: int | None, frozen_layers: int) -> None:
        """As the parameters of these names say."""
        try:
            if lora_rank:
                self._adapt(lora_rank, frozen_layers=frozen_layers)
            elif frozen_layers:
                self.freeze_lowest(frozen_layers)
        except ValueError as error:
            raise KegclError(
                f"lm.{'lora_rank' if lora_rank else 'frozen_layers'}: {error}"
            ) from None

    def _arrange_for_bfloat16(self, device: torch.device, *, adapted: bool, packed: bool) -> None:
        """Before training in it."""
        if adapted:
            from kegcl.text._fixed_weights import fuse_products, halve_frozen_weights

            halve_frozen_weights(self.lm)
            fuse_products(self.lm, device)
        if packed and prefer_plain_attention(self.lm, device):
            self._takes_4d_mask = False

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
        mask = attention_mask.bool()[:, None, None] if self._takes_4d_mask else attention_mask
        with self._precision(input_ids):
            inputs = self._inputs(input_ids, token_type_ids)
            return _attending(self.lm, **inputs, attention_mask=mask).last_hidden_state.float()

    def pool(self, states: Tensor, attention_mask: Tensor) -> Tensor:
        if self._pooling == "first":
            return states[:, 0]
        if self._pooling == "last":
            return states[
                torch.arange(len(states), device=states.device), attention_mask.sum(1) - 1
            ]
        return (states * attention_mask.unsqueeze(2)).sum(dim=1) / attention_mask.sum(1, True)

    def _directed_states(
        self, input_ids: Tensor, token_type_ids: Tensor, positions: Tensor, sees: Tensor
    ) -> Tensor:
        """As `states`, under `directed_states`. A decoder still sees nothing ahead."""
        with self._precision(input_ids):
            inputs = self._inputs(input_ids, token_type_ids)
            sees = sees.tril() if self._is_decoder else sees
            return _attending(directed_states, self.lm, inputs, positions, sees).float()

    def _inputs(self, input_ids: Tensor, token_type_ids: Tensor) -> dict[str, Any]:
        segments = {"token_type_ids": token_type_ids} if self._takes_segments else {}
        # A layer that is run again would add its keys to the cache again.
        return (
            {"input_ids": input_ids} | segments | ({"use_cache": False} if self._is_decoder else {})
        )

    def _precision(self, like: Tensor) -> AbstractContextManager[Any]:
        """Weights that are kept in bfloat16 can be used in nothing else."""
        is_halved = self.lm.get_input_embeddings().weight.dtype == torch.bfloat16
        return torch.autocast(like.device.type, torch.bfloat16) if is_halved else nullcontext()


def prefer_plain_attention(lm: Any, device: torch.device) -> bool:
    """For bfloat16, where transformers' own is faster than either of torch's. True if it is."""
    if is_faster := device.type == "cpu" and not _has_amx():
        lm.set_attn_implementation("eager")
    return is_faster


def _has_amx() -> bool:
    return bool(torch.cpu.get_capabilities().get("amx_bf16"))


def _attending(forward: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Without AMX, a CPU's fused attention is several times slower in bfloat16 than the plain."""
    plain = torch.is_autocast_enabled("cpu") and not _has_amx()
    with sdpa_kernel(SDPBackend.MATH) if plain else _without_cudnn():
        return forward(*args, **kwargs)


@contextmanager
def _without_cudnn() -> Iterator[None]:
    """Under a mask, its attention can give NaN gradients for 64 tokens, or 192, and so on.

    https://github.com/pytorch/pytorch/issues/196678
    """
    before = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        torch.backends.cuda.enable_cudnn_sdp(before)
