"""What each family of language models can do. It needs the configuration alone."""

import math
from typing import Any

from kegcl.errors import KegclError
from kegcl.params import ModelParams

#: Encoder-decoders whose encoder is used without the rest.
T5_FAMILY = frozenset({"t5", "mt5"})
#: Their positions count on from the padding token's id.
POSITIONS_AFTER_PADDING = frozenset({"roberta", "xlm-roberta", "camembert", "mpnet"})
#: Those whose attention and positions `_packing` can direct. Each is tested.
PACKABLE = (
    T5_FAMILY
    | POSITIONS_AFTER_PADDING
    | {"albert", "bert", "deberta-v2", "distilbert", "electra", "modernbert"}
    | {"gemma", "gpt2", "gpt_neox", "llama", "mistral", "olmo2", "phi", "qwen2", "qwen3"}
)
_BOTH_WAYS = {"bert-generation", "xlnet"}  # though they can also generate


def is_decoder(config: Any) -> bool:
    """Whether a token sees only those before it."""
    from transformers.models.auto import modeling_auto as heads

    kind = config.model_type
    generates = kind in heads.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and kind not in _BOTH_WAYS
    return bool(getattr(config, "is_decoder", False)) or (
        generates
        and kind not in heads.MODEL_FOR_MASKED_LM_MAPPING_NAMES
        and not getattr(config, "use_bidirectional_attention", False)
    )


def require_pooling(config: Any, name: str, pooling: str, *, others: str = "mean") -> None:
    if pooling == "first" and is_decoder(config):
        raise KegclError(
            f"lm.pooling: {name} is a decoder, whose first token sees no other; use {others}"
        )


def require_usable(config: Any, params: ModelParams) -> None:
    """Refuse what would crash, or would train without a word and learn nothing."""
    lm = params.lm
    require_pooling(config, lm.name, lm.pooling, others="last or mean")
    if lm.layout != "pair":
        _require_packable(config, lm.name, params.context.max_tokens)
    if lm._is_adapted and lm.frozen_layers >= getattr(config, "num_hidden_layers", math.inf):
        raise KegclError("lm.lora_rank: lm.frozen_layers leaves no layer to adapt")
    if config.model_type == "albert" and not lm.frozen:
        for key in (key for key in ("frozen_layers", "gradient_checkpointing") if getattr(lm, key)):
            raise KegclError(f"lm.{key}: this model's layers share their weights")


def _require_packable(config: Any, name: str, max_tokens: int) -> None:
    window = getattr(config, "sliding_window", None) if is_decoder(config) else None
    if config.model_type not in PACKABLE:
        problem = (
            f"is of the type {config.model_type}, and these work: {', '.join(sorted(PACKABLE))}"
        )
    elif getattr(config, "conv_kernel_size", 0):
        problem = "has a convolution, through which one choice would see the next"
    elif window and window < max_tokens:
        problem = f"sees {window} tokens at a time, fewer than context.max_tokens"
    else:
        return
    raise KegclError(f"lm.layout: use pair, not packed or open. {name} {problem}")
