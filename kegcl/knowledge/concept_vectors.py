"""Sentence vectors of some of a graph's concepts."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

from kegcl._io.artifacts import open_tensors
from kegcl._io.files import tensors_path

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
        with open_tensors(path, "numpy", name=_FORMAT, version=_VERSION) as (file, _):
            return cls(*map(file.get_tensor, cls._fields))
