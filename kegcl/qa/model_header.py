"""model.json, which says how a trained model was made. Reading it needs no torch."""

import json
from pathlib import Path
from typing import NamedTuple

from kegcl.artifacts import check_format, write_json
from kegcl.errors import InputError, first_line
from kegcl.params import ModelParams, parse_params

_FORMAT, _VERSION, _FILE = "model", 1, "model.json"


class ModelHeader(NamedTuple):
    params: ModelParams
    relations: list[str]
    feature_width: int


def write_model_header(folder: Path, header: ModelHeader) -> None:
    # A model gets shared, and its maker's paths and addresses should not go with it.
    params = header.params.model_dump(by_alias=True, include=set(ModelParams.model_fields))
    content = {"format": _FORMAT, "version": _VERSION} | header._asdict() | {"params": params}
    write_json(folder / _FILE, content)


def read_model_header(folder: Path) -> ModelHeader:
    path = folder / _FILE
    if not path.is_file():
        raise InputError(folder, "holds no trained model; `dvc repro` makes one")
    try:
        content = json.loads(path.read_bytes())
        check_format(path, content, name=_FORMAT, version=_VERSION)
        params = parse_params(ModelParams, content["params"], origin=path)
        return ModelHeader(params, content["relations"], content["feature_width"])
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise InputError(folder, f"damaged model ({first_line(error)})") from None
