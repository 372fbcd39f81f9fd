"""model.json, which says how a model was made and what its folder holds. It needs no torch."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import NonNegativeInt, TypeAdapter

from kegcl._io.checksums import ModelFormat
from kegcl._io.param_files import parse_params
from kegcl.knowledge._schema import GraphSchema, parse_schema, schema_json
from kegcl.params import ModelParams

# Version 1 has no checksum of its own, and its model was trained on an earlier grounding.
MODEL_FORMAT = ModelFormat(
    "model", 2, "model.json", "holds no trained model (model.json); `dvc repro` makes one"
)


class ModelHeader(NamedTuple):
    params: ModelParams
    relations: list[str]
    feature_width: int


class StoredHeader(NamedTuple):
    header: ModelHeader
    version: int
    #: None where it stores none, and so has the usual one.
    schema: GraphSchema | None
    #: The checksum of each other file.
    files: dict[str, str]
    #: The revision and checksum of the language model, where the folder holds only its adapter.
    base: tuple[str | None, str] | None = None

    def sources(self) -> dict[str, str]:
        """Short checksums of the graph and the glossary, which stand for their sources."""
        # Edges hold only numbers, so a graph with other names may have the same ones.
        names = ["graph/concepts.parquet"] * (self.version > 1)
        names += self.files.keys() & {"graph/details.parquet"}
        stores = {
            "conceptnet": ["graph/edges.parquet", *names],
            "wiktionary": ["glossary.parquet"],
            "corpus": ["corpus/sentences.parquet"],
        }
        return {
            source: "".join(self.files[name][: 12 // len(parts)] for name in parts)
            for source, parts in stores.items()
            if self.files.keys() >= {*parts}
        }


def write_model_header(
    folder: Path,
    header: ModelHeader,
    schema: GraphSchema | None = None,
    base: tuple[str | None, str] | None = None,
    *,
    version: int = MODEL_FORMAT.version,
) -> None:
    """Call this last: it records the checksum of every other file.

    A changed copy of a model keeps its `version`, which decides how it grounds.
    """
    # A model gets shared, and its maker's paths and addresses should not go with it.
    params = header.params.model_dump(by_alias=True, include=set(ModelParams.model_fields))
    stored = {"params": params, "schema": schema and schema_json(schema)} | (
        {"base": base} if base else {}
    )
    replace(MODEL_FORMAT, version=version).write(folder, header._asdict() | stored)


def read_model_header(folder: Path, *, verify: bool = False) -> ModelHeader:
    """With `verify`, a folder is refused unless each of its files is as it was written."""
    return stored_header(folder, verify=verify).header


def stored_header(folder: Path, *, verify: bool = False) -> StoredHeader:
    with MODEL_FORMAT.open(folder, verify=verify) as content:
        params = parse_params(ModelParams, content["params"], origin=folder / MODEL_FORMAT.header)
        sizes = (content["relations"], content["feature_width"])
        checked = TypeAdapter(tuple[list[str], NonNegativeInt]).validate_python(sizes)
        schema = parse_schema(content["schema"]) if content.get("schema") else None
        base: Any = TypeAdapter(tuple[str | None, str] | None).validate_python(content.get("base"))
        return StoredHeader(
            ModelHeader(params, *checked), content["version"], schema, content["files"], base
        )


def source_checksums(folder: Path) -> dict[str, str]:
    return stored_header(folder).sources()
