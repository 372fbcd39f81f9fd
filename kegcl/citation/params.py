"""The typed contents of pipelines/citation/params.yaml. docs/citation.md explains each key."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from kegcl._io.param_files import (
    ANY_CASE,
    Count,
    Name,
    Positive,
    Section,
    Share,
    Url,
    Weight,
    distinct,
    load_file,
)

PARAMS_FILE = Path("pipelines/citation/params.yaml")

Dataset = Literal["cora", "citeseer", "pubmed", "custom"]
Model = Literal[
    "chebyshev_3",
    "chebyshev_2",
    "first_order",
    "single_parameter",
    "gcn",
    "first_order_only",
    "mlp",
    "gcn_random_splits",
    "gcn_64",
    "gat",
]
_Models = Annotated[list[Annotated[Model, ANY_CASE]], distinct, Field(min_length=1)]


class Sources(Section):
    planetoid: Name
    nodes: Name
    edges: Name


class Download(Section):
    url: Url
    timeout_seconds: Positive


class Tables(Section):
    text_columns: list[Name]
    ignored_columns: list[Name]
    dev_share: Annotated[float, Field(gt=0, lt=0.5)]
    test_share: Annotated[float, Field(gt=0, lt=0.5)]
    split_seed: Annotated[int, Field(ge=0)]


class Training(Section):
    hidden_width: Count
    dropout: Share
    weight_decay: Weight
    learning_rate: Positive
    epochs: Count
    patience: Count


class AttentionTraining(Training):
    heads: Count
    output_heads: Count


class LinkTraining(Training):
    width: Count
    dev_share: Annotated[float, Field(gt=0, lt=0.5)]
    test_share: Annotated[float, Field(gt=0, lt=0.5)]


class CitationParams(Section):
    """The contents of pipelines/citation/params.yaml, by section and key."""

    version: Literal[1]
    datasets: Annotated[list[Annotated[Dataset, ANY_CASE]], distinct, Field(min_length=1)]
    models: _Models
    drawn: _Models
    seeds: Count
    normalize_features: bool
    sources: Sources
    download: Download
    tables: Tables
    gcn: Training
    gat: AttentionTraining
    gat_on_pubmed: AttentionTraining
    links: LinkTraining


def load_citation_params(path: Path = PARAMS_FILE) -> CitationParams:
    """Read and check the citation pipeline's parameters."""
    return load_file(CitationParams, path, remedy="`git checkout` brings it back")
