"""Running a language model with given positions, and a given set of tokens for each to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from kegcl.text._families import POSITIONS_AFTER_PADDING, T5_FAMILY


def directed_states(lm: Any, inputs: dict[str, Any], positions: Tensor, sees: Tensor) -> Tensor:
    """The last layer. Token i of a row attends to token j where `sees[row, i, j]`.

    Shapes: positions [rows, tokens], from 0; sees [rows, tokens, tokens] → [rows, tokens, width].
    """
    kind = lm.config.model_type
    if kind == "deberta-v2":
        return _deberta(lm, inputs, positions, sees)
    mask: Any = _additive(sees, lm.dtype)
    if kind == "modernbert":
        is_near = (positions[:, :, None] - positions[:, None]).abs() <= lm.config.sliding_window
        mask = {"full_attention": mask, "sliding_attention": _additive(sees & is_near, lm.dtype)}
    if kind in T5_FAMILY:
        with _bias_at(lm.encoder.block[0], positions):
            return lm(**inputs, attention_mask=mask).last_hidden_state
    first = lm.embeddings.padding_idx + 1 if kind in POSITIONS_AFTER_PADDING else 0
    inputs = inputs | {"attention_mask": mask, "position_ids": positions + first}
    if kind == "mpnet":
        with _bias_at(lm.encoder, positions):
            return lm(**inputs).last_hidden_state
    return lm(**inputs).last_hidden_state


def _additive(sees: Tensor, dtype: torch.dtype) -> Tensor:
    """The one form that both fused and plain attention take. It stays finite in bfloat16."""
    return torch.where(sees, 0.0, -1e30).to(dtype)[:, None]


def _between(table: Tensor, positions: Tensor) -> Tensor:
    """From [heads, tokens, tokens] for positions in order, to [rows, heads, tokens, tokens]."""
    return table[:, positions[:, :, None], positions[:, None]].transpose(0, 1)


@contextmanager
def _bias_at(module: Any, positions: Tensor) -> Iterator[None]:
    """T5 and MPNet take no positions for their relative bias, so it is handed to their layers."""
    length = positions.shape[1]
    if hasattr(module, "compute_position_bias"):
        table, layers = module.compute_position_bias(positions[:1]), list(module.layer)
    else:  # T5's first block passes it on
        table, layers = module.layer[0].SelfAttention.compute_bias(length, length), [module]
    bias = _between(table[0], positions)

    def hand_over(_: nn.Module, given: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*given[:2], bias, *given[3:])

    hooks = [layer.register_forward_pre_hook(hand_over) for layer in layers]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()


def _deberta(lm: Any, inputs: dict[str, Any], positions: Tensor, sees: Tensor) -> Tensor:
    embedded = lm.embeddings(**inputs, position_ids=positions)
    if (distances := lm.encoder.get_rel_pos(embedded)) is not None:
        # Its attention has a row for each head of each text.
        heads = lm.config.num_attention_heads
        distances = _between(distances, positions).repeat_interleave(heads, dim=0).transpose(0, 1)
    return lm.encoder(embedded, sees, relative_pos=distances).last_hidden_state
