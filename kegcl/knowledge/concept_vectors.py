"""Sentence vectors of some of a graph's concepts."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from kegcl.artifacts import check_format, tensors_path
from kegcl.errors import InputError, first_line

_FORMAT, _VERSION = "concept vectors", 1


class ConceptVectors(NamedTuple):
    #: [concepts], ascending.
    concepts: np.ndarray
    #: [concepts, width] in float16.
    vectors: np.ndarray

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def of(self, concepts: np.ndarray) -> np.ndarray:
        """The vectors of concepts that are all here."""
        return self.vectors[np.searchsorted(self.concepts, concepts)]

    def save(self, path: Path) -> None:
        header = json.dumps({"format": _FORMAT, "version": _VERSION})
        with tensors_path(path) as scratch:
            save_file(self._asdict(), scratch, metadata={"kegcl": header})

    @classmethod
    def load(cls, path: Path) -> "ConceptVectors":
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {}).get("kegcl", "{}"))
                check_format(path, header, name=_FORMAT, version=_VERSION)
                return cls(*map(file.get_tensor, cls._fields))
        except FileNotFoundError:
            raise InputError(path, "no such file; `dvc repro` makes it") from None
        except (OSError, SafetensorError) as error:
            raise InputError(path, f"damaged ({first_line(error)})") from None
