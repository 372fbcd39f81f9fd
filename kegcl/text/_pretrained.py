"""Hugging Face encoders and tokenizers, by name or from a folder.

Each function takes `parameter`, the key that holds `name`, for its error messages.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
import huggingface_hub.errors
import transformers
from safetensors import SafetensorError

from kegcl._runtime.messages import are_shown, listed, warn
from kegcl.errors import KegclError, first_line
from kegcl.text._families import T5_FAMILY

_LOAD_ERRORS = (OSError, ValueError, ImportError, SafetensorError)


def load_config(name: str, *, parameter: str) -> Any:
    config = _load(transformers.AutoConfig.from_pretrained, name, parameter)
    if getattr(config, "is_encoder_decoder", False) and config.model_type not in T5_FAMILY:
        raise KegclError(
            f"{parameter}: {name} is an encoder-decoder; name an encoder, a decoder or a T5"
        )
    return config


def model_class(config: Any) -> Any:
    """The one that builds the network without its heads, and for T5 without its decoder."""
    is_t5 = config.model_type in T5_FAMILY
    return transformers.AutoModelForTextEncoding if is_t5 else transformers.AutoModel


def load_tokenizer(name: str, *, parameter: str) -> Any:
    load_config(name, parameter=parameter)
    return _load(_tokenizer, name, parameter)


def load_encoder(name: str, *, parameter: str, dropout: float | None = None) -> Any:
    """The encoder in float32. `dropout`, if given, replaces every dropout rate in it."""
    config = load_config(name, parameter=parameter)
    if dropout is not None:
        for key, value in config.to_dict().items():
            if ("dropout" in key or "pdrop" in key) and isinstance(value, float):
                setattr(config, key, dropout)
    return load_as(config, name, parameter=parameter)


def load_as(config: Any, name: str, *, parameter: str, **options: Any) -> Any:
    """The weights of `name`, in the network of `config`. `options` go to `from_pretrained`."""
    # With kernels, the first train() on a GPU would fetch code from the Hub and run it.
    options |= {"dtype": "float32", "use_kernels": False, "output_loading_info": True}
    load = partial(model_class(config).from_pretrained, config=config, **options)
    encoder, loading = _load(load, name, parameter)
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        warn(f"{parameter}: {name} lacks weights, which start at random: {listed(missing, most=3)}")
    return encoder


def token_limit(name: str, *, parameter: str) -> int:
    """The longest input that the encoder takes."""
    limit = load_tokenizer(name, parameter=parameter).model_max_length
    config = load_config(name, parameter=parameter)
    return min(limit, getattr(config, "max_position_embeddings", limit))


def revision_of(name: str) -> str | None:
    """The commit of the downloaded copy that `name` loads. None for a folder."""
    path = (
        None if Path(name).is_dir() else huggingface_hub.try_to_load_from_cache(name, "config.json")
    )
    return Path(path).parent.name if isinstance(path, str) else None


def optional_json(name: str, file: str, *, parameter: str) -> Any:
    """The contents of one of a model's files, or None if it has no such file."""
    path: Any = Path(name, file)
    if (
        not Path(name).is_dir()
        and (path := huggingface_hub.try_to_load_from_cache(name, file)) is None
    ):
        try:
            path = huggingface_hub.hf_hub_download(name, file, revision=revision_of(name))
        except huggingface_hub.errors.RemoteEntryNotFoundError:
            return None
        except OSError:  # as offline, with a copy that an earlier release downloaded
            warn(f"{parameter}: cannot fetch {file} of {name}, and goes on as if it had none")
            return None
    if not (isinstance(path, str | Path) and Path(path).is_file()):
        return None
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise KegclError(f"{parameter}: {path} is damaged ({first_line(error)})") from None


def local_folder(name: str) -> list[Path]:
    """The folder, if `name` is one. Unlike a downloaded model, its files may be replaced."""
    return [Path(name)] if Path(name).is_dir() else []


def _tokenizer(name: str, **options: Any) -> Any:
    # A question that spells out "[SEP]" must not get the separator token.
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        name, split_special_tokens=True, **options
    )
    # Given a configuration and no vocabulary, transformers makes a tokenizer that knows no word.
    if len(tokenizer) < 1000 and not any(map(_has_letters, _plain_tokens(tokenizer))):
        raise OSError("its tokenizer files are missing")
    return tokenizer


def _plain_tokens(tokenizer: Any) -> set[str]:
    return tokenizer.get_vocab().keys() - {
        *tokenizer.all_special_tokens,
        *tokenizer.get_added_vocab(),
    }


def _has_letters(token: str) -> bool:
    return any(map(str.isalnum, token))


def _load(load: Callable[..., Any], name: str, parameter: str) -> Any:
    # Unused heads and missing poolers are expected, and their reports bury ours.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    load = partial(load, trust_remote_code=False)
    # A copy on disk comes first: reruns then work offline, and a new upload cannot change them.
    with suppress(*_LOAD_ERRORS):
        return load(name, local_files_only=True)
    if are_shown():
        transformers.logging.enable_progress_bar()
    try:
        return load(name)
    except _LOAD_ERRORS as error:
        raise KegclError(f"{parameter}: cannot load {name}: {first_line(error)}") from None
