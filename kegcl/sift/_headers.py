"""The JSON file that says what a stored parser or model is. It is written last."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from kegcl._io.checksums import ModelFormat
from kegcl.sift._parsing.tokenization import Tokenization
from kegcl.sift.params import LabelerParams, ParserParams


def _format(name: str) -> ModelFormat:
    """Version 1 has no checksum of its own."""
    remedy = "`dvc repro pipelines/sift/dvc.yaml` makes one where the model needs it"
    return ModelFormat(name, 2, "sift.json", f"holds no {name}; {remedy}")


class _Header(BaseModel):
    _stored_as: ClassVar[ModelFormat]

    def write(self, folder: Path) -> None:
        self._stored_as.write(folder, self.model_dump())

    @classmethod
    def read(cls, folder: Path, *, verify: bool = False) -> Self:
        with cls._stored_as.open(folder, verify=verify) as content:
            return cls.model_validate(content)


class ParserHeader(_Header):
    _stored_as: ClassVar[ModelFormat] = _format("parser")

    params: ParserParams
    trees: bool
    probe: bool
    labels: list[str]
    tokenization: Tokenization
    token_limit: int


class LabelerHeader(_Header):
    _stored_as: ClassVar[ModelFormat] = _format("SIFT model")

    params: LabelerParams
    classes: list[str]
    metrics: list[str]
    relations: list[str]
    text_count: int
    #: For regression, the training labels' mean and spread. The model works in units of these.
    scale: tuple[float, float]
    #: Whether each text ends a line, for a decoder, whose tokenizer marks no ends.
    lines: bool = False
