"""The weights and language model of a stored model. `from_pretrained` would also read pickles."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, load_model, save_file, save_model
from torch import Tensor, nn
from transformers.initialization import no_init_weights

from kegcl._io.files import tensors_path, write_text
from kegcl.errors import InputError, first_line
from kegcl.text._pretrained import model_class

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"


def language_model_folder(folder: Path) -> Path:
    """Where a model's folder has its language model's configuration and tokenizer."""
    return folder / "lm"


def save_module(
    folder: Path, module: nn.Module, lm: Any, tokenizer: Any, *, whole: bool = True
) -> None:
    """Any module that is built around the language model `lm`, if not `whole` without its base."""
    if whole:
        save_weights(folder, module)
    else:
        with tensors_path(folder / _WEIGHTS) as scratch:
            save_file(_not_pretrained(module, lm), scratch)
    save_architecture(language_model_folder(folder), lm, tokenizer)


def save_architecture(folder: Path, encoder: Any, tokenizer: Any) -> None:
    write_text(folder / _CONFIG, encoder.config.to_json_string())
    tokenizer.save_pretrained(folder)


def save_weights(folder: Path, module: nn.Module) -> None:
    with tensors_path(folder / _WEIGHTS) as scratch:
        save_model(module, str(scratch))


def load_without(folder: Path, module: nn.Module, base: nn.Module) -> None:
    with _reading(folder / _WEIGHTS):
        stored = load_file(folder / _WEIGHTS)
        if other := stored.keys() ^ _not_pretrained(module, base).keys():
            raise ValueError(f"it does not fit its parameters at {min(other)}")
        module.load_state_dict(stored, strict=False)


def _not_pretrained(module: nn.Module, base: nn.Module) -> dict[str, Tensor]:
    prefix = next(name for name, part in module.named_modules() if part is base) + "."
    weights = module.state_dict().items()
    return {name: each for name, each in weights if "lora_" in name or not name.startswith(prefix)}


def stored_encoder(folder: Path) -> Any:
    """An encoder of the stored architecture, whose weights are yet to be loaded."""
    with _reading(folder / _CONFIG), no_init_weights():
        config = stored_config(folder)
        encoder = model_class(config).from_config(config, trust_remote_code=False).float()
    encoder.tie_weights()  # which is skipped with the rest of the initialisation, and T5 needs
    return encoder


def stored_config(folder: Path) -> Any:
    with _reading(folder / _CONFIG):
        return transformers.AutoConfig.for_model(**json.loads((folder / _CONFIG).read_bytes()))


def load_weights(folder: Path, module: nn.Module) -> None:
    with _reading(folder / _WEIGHTS):
        load_model(module, folder / _WEIGHTS)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(path, f"damaged model ({first_line(error)})") from None
