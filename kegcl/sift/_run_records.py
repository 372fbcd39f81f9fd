"""metrics/sift/run.json: a run's parameters, and its predictions beside the labels."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel, TypeAdapter, model_validator

from kegcl._io.files import check_format, write_json
from kegcl._io.param_files import parse_params
from kegcl.errors import InputError, first_line
from kegcl.sift._data.tasks import Example
from kegcl.sift._modeling.metrics import METRICS
from kegcl.sift.params import LabelerParams

_FORMAT, _VERSION = "SIFT run record", 1


def examples_checksum(examples: Sequence[Example]) -> str:
    content = json.dumps([(each.texts, each.label) for each in examples])
    return hashlib.sha256(content.encode()).hexdigest()[:12]


class Decisions(BaseModel):
    #: A checksum of the texts and their labels. Decisions compare only where it is equal.
    examples: str
    #: The task's first metric.
    metric: str
    #: Class numbers or scaled values, parted by spaces.
    truth: str
    predicted: str

    @classmethod
    def of(
        cls, examples: Sequence[Example], metric: str, truth: np.ndarray, predicted: np.ndarray
    ) -> Self:
        return cls(
            examples=examples_checksum(examples),
            metric=metric,
            truth=" ".join(f"{each:.6g}" for each in truth),
            predicted=" ".join(f"{each:.6g}" for each in predicted),
        )

    def numbers(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The truth and the predictions."""
        kind = float if self.metric in ("pearson", "spearman") else int
        return tuple(map(kind, self.truth.split())), tuple(map(kind, self.predicted.split()))

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        truth, predicted = self.numbers()
        if self.metric not in METRICS or not 0 < len(truth) == len(predicted):
            raise ValueError("its metric is unknown, or its predictions do not match its labels")
        return self


class SiftRun(NamedTuple):
    params: LabelerParams
    #: Checksums of the training examples and of the parses.
    sources: dict[str, str]
    splits: dict[str, Decisions]


def write_sift_run(path: Path, run: SiftRun) -> None:
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "params": run.params.model_dump(include=set(LabelerParams.model_fields)),
        "sources": run.sources,
        "splits": {name: each.model_dump() for name, each in run.splits.items()},
    }
    write_json(path, [content])  # DVC passes over a list, so this stays out of its metrics tables


def parse_sift_run(text: bytes, origin: Path) -> SiftRun:
    try:
        (content,) = json.loads(text)
        check_format(origin, content, name=_FORMAT, version=_VERSION)
        return SiftRun(
            parse_params(LabelerParams, content["params"], origin=origin),
            TypeAdapter(dict[str, str]).validate_python(content["sources"]),
            TypeAdapter(dict[str, Decisions]).validate_python(content["splits"]),
        )
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(origin, f"damaged run record ({first_line(error)})") from None
