"""A frozen language model's stored vector of each context."""

import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from kegcl.artifacts import check_format, tensors_path
from kegcl.errors import InputError, first_line
from kegcl.params import LanguageModelParams

_FORMAT, _VERSION = "context vectors", 1


def save_context_vectors(
    path: Path, vectors: dict[str, np.ndarray], lm: LanguageModelParams
) -> None:
    """`vectors` holds [pairs, width] in float32, by the name of the contexts' file."""
    header = json.dumps({"format": _FORMAT, "version": _VERSION, "lm": _settings(lm)})
    with tensors_path(path) as scratch:
        save_file(vectors, scratch, metadata={"kegcl": header})


def load_context_vectors(path: Path, name: str, lm: LanguageModelParams) -> np.ndarray:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("kegcl", "{}"))
            check_format(path, header, name=_FORMAT, version=_VERSION)
            if header["lm"] != _settings(lm):
                raise InputError(path, "was made under other `lm` parameters; run `dvc repro`")
            return file.get_tensor(name)
    except FileNotFoundError:
        raise InputError(path, "no such file; `dvc repro` makes it") from None
    except (OSError, SafetensorError) as error:
        raise InputError(path, f"damaged ({first_line(error)})") from None


def _settings(lm: LanguageModelParams) -> dict[str, object]:
    return lm.model_dump(include={"name", "pooling", "frozen"})
