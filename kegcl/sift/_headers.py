"""The JSON file that says what a stored parser or model is. It is written last."""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from kegcl._checksums import folder_checksums, sealed, verify_folder, verify_seal
from kegcl.artifacts import check_format, write_json
from kegcl.errors import InputError, first_line
from kegcl.sift._tokenization import Tokenization
from kegcl.sift.params import LabelerParams, ParserParams

_FILE = "sift.json"


class _Header(BaseModel):
    _format: ClassVar[str]
    _version: ClassVar[int] = 2  # version 1 has no checksum of its own

    def write(self, folder: Path) -> None:
        kind = {"format": self._format, "version": self._version}
        files = {"files": folder_checksums(folder / _FILE)}
        write_json(folder / _FILE, sealed(kind | self.model_dump() | files))

    @classmethod
    def read(cls, folder: Path, *, verify: bool = False) -> Self:
        if not (path := folder / _FILE).is_file():
            remedy = "`dvc repro pipelines/sift/dvc.yaml` makes one where the model needs it"
            raise InputError(folder, f"holds no {cls._format}; {remedy}")
        try:
            content = json.loads(path.read_bytes())
            check_format(path, content, name=cls._format, version=cls._version)
            verify_seal(path, content)
            if verify:
                verify_folder(path, content["files"])
            return cls.model_validate(content)
        except (ValueError, KeyError, AttributeError) as error:
            raise InputError(path, f"damaged ({first_line(error)})") from None


class ParserHeader(_Header):
    _format: ClassVar[str] = "parser"

    params: ParserParams
    trees: bool
    probe: bool
    labels: list[str]
    tokenization: Tokenization
    token_limit: int


class LabelerHeader(_Header):
    _format: ClassVar[str] = "SIFT model"

    params: LabelerParams
    classes: list[str]
    metrics: list[str]
    relations: list[str]
    text_count: int
    #: For regression, the training labels' mean and spread. The model works in units of these.
    scale: tuple[float, float]
