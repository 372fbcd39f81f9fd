"""model.json, which says how a model was made and what its folder holds. It needs no torch."""

import json
from pathlib import Path
from typing import NamedTuple

from pydantic import NonNegativeInt, TypeAdapter

from kegcl._checksums import folder_checksums, sealed, verify_folder, verify_seal
from kegcl._param_files import parse_params
from kegcl.artifacts import check_format, write_json
from kegcl.errors import InputError, first_line
from kegcl.params import ModelParams

# Version 1 has no checksum of its own, and its model was trained on an earlier grounding.
_FORMAT, _VERSION, _FILE = "model", 2, "model.json"


class ModelHeader(NamedTuple):
    params: ModelParams
    relations: list[str]
    feature_width: int


def write_model_header(folder: Path, header: ModelHeader) -> None:
    """Call this last: it records the checksum of every other file."""
    # A model gets shared, and its maker's paths and addresses should not go with it.
    params = header.params.model_dump(by_alias=True, include=set(ModelParams.model_fields))
    files = folder_checksums(folder / _FILE)
    content = {"format": _FORMAT, "version": _VERSION} | header._asdict()
    write_json(folder / _FILE, sealed(content | {"params": params, "files": files}))


def read_model_header(folder: Path, *, verify: bool = False) -> ModelHeader:
    """With `verify`, a folder is refused unless each of its files is as it was written."""
    path = folder / _FILE
    if not path.is_file():
        raise InputError(folder, f"holds no trained model ({_FILE}); `dvc repro` makes one")
    try:
        content = json.loads(path.read_bytes())
        check_format(path, content, name=_FORMAT, version=_VERSION)
        verify_seal(path, content)
        params = parse_params(ModelParams, content["params"], origin=path)
        if verify:
            verify_folder(path, content["files"])
        sizes = (content["relations"], content["feature_width"])
        return ModelHeader(
            params, *TypeAdapter(tuple[list[str], NonNegativeInt]).validate_python(sizes)
        )
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise InputError(folder, f"damaged model ({_FILE}: {first_line(error)})") from None


def _stored_version(folder: Path) -> int:
    return json.loads((folder / _FILE).read_bytes())["version"]


def source_checksums(folder: Path) -> dict[str, str]:
    """Short checksums of a whole model's graph and glossary, which stand for their sources."""
    files = json.loads((folder / _FILE).read_bytes())["files"]
    # Edges hold only numbers, so a graph with other names may have the same ones.
    names = ["graph/concepts.parquet"] * (_stored_version(folder) > 1)
    stores = {"conceptnet": ["graph/edges.parquet", *names], "wiktionary": ["glossary.parquet"]}
    return {
        source: "".join(files[name][: 12 // len(parts)] for name in parts)
        for source, parts in stores.items()
        if parts[0] in files
    }
