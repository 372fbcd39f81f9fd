"""Hugging Face encoders and tokenizers, by name or from a folder."""

from contextlib import suppress
from typing import Any

import torch
import transformers

from kegcl.errors import KegclError, first_line


def load_tokenizer(name: str, *, parameter: str) -> Any:
    """`parameter` is the key that holds `name`, for the error message."""
    _load_config(name, parameter)
    # A question that spells out "[SEP]" must not get the separator token.
    return _load(transformers.AutoTokenizer, name, parameter, split_special_tokens=True)


def load_encoder(name: str, *, parameter: str, dropout: float | None = None) -> Any:
    """The encoder in float32. `dropout`, if given, replaces every dropout rate in it."""
    config = _load_config(name, parameter)
    if dropout is not None:
        for key, value in config.to_dict().items():
            if "dropout" in key and isinstance(value, float):
                setattr(config, key, dropout)
    return _load(transformers.AutoModel, name, parameter, config=config, dtype=torch.float32)


def token_limit(name: str, *, parameter: str) -> int:
    """The longest input that the encoder takes."""
    limit = load_tokenizer(name, parameter=parameter).model_max_length
    return min(limit, getattr(_load_config(name, parameter), "max_position_embeddings", limit))


def _load_config(name: str, parameter: str) -> Any:
    config = _load(transformers.AutoConfig, name, parameter)
    if getattr(config, "is_encoder_decoder", False):
        raise KegclError(f"{parameter}: {name} is an encoder-decoder; name an encoder")
    return config


def _load(auto_class: Any, name: str, parameter: str, **options: Any) -> Any:
    # Unused heads and missing poolers are expected, and their reports bury ours.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # A copy on disk comes first: reruns then work offline, and a new upload cannot change them.
    with suppress(OSError, ValueError):
        return auto_class.from_pretrained(name, local_files_only=True, **options)
    transformers.logging.enable_progress_bar()
    try:
        return auto_class.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise KegclError(f"{parameter}: cannot load {name}: {first_line(error)}") from None
