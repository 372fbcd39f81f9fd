"""A frozen language model's stored vector of each context."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from kegcl.artifacts import open_tensors, tensors_path
from kegcl.errors import InputError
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
    with open_tensors(path, "numpy", name=_FORMAT, version=_VERSION) as (file, header):
        if header["lm"] != _settings(lm):
            raise InputError(path, "was made under other `lm` parameters; run `dvc repro`")
        return file.get_tensor(name)


def _settings(lm: LanguageModelParams) -> dict[str, object]:
    return lm.model_dump(include={"name", "pooling", "frozen"})
