"""The typed contents of pipelines/sift/params.yaml. docs/sift-parameters.md explains them."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from kegcl._io.param_files import (
    ANY_CASE,
    Count,
    Name,
    Positive,
    Section,
    Share,
    Url,
    distinct,
    load_file,
)
from kegcl.params import TrainParams, _Sha256

PARAMS_FILE = Path("pipelines/sift/params.yaml")

TaskName = Literal[
    "sample", "custom", "cola", "sst2", "mrpc", "stsb", "qqp", "mnli", "qnli", "rte", "wnli"
]
Formalism = Literal["dm", "syntax"]
_Seed = Annotated[int, Field(ge=0, lt=2**32)]


def _in_one_process(train: TrainParams) -> TrainParams:
    if train.start_from:
        raise ValueError("train.start_from: only the main pipeline has this")
    if train.label_share < 1:
        raise ValueError("train.label_share: only the main pipeline has this; see analyses.sizes")
    if train.processes * train.machines > 1:
        raise ValueError("this pipeline trains in one process; set processes and machines to 1")
    return train


_Train = Annotated[TrainParams, AfterValidator(_in_one_process)]


class Sources(Section):
    task: Name
    dm: Name
    syntax: Name
    gold_dm: Name
    parses: Name
    hans: Name
    diagnostics: Name


class Download(Section):
    timeout_seconds: Positive
    glue: Url
    mrpc: Url
    hans: Url
    diagnostics: Url
    syntax: Url
    #: By the name of the file.
    sha256: dict[str, _Sha256 | None] = Field(default_factory=dict)


class Table(Section):
    text_columns: Annotated[list[Name], distinct, Field(max_length=2)]
    label_column: Name | None
    regression: bool
    dev_share: Annotated[float, Field(gt=0, lt=0.5)]
    test_share: Annotated[float, Field(ge=0, lt=0.5)]
    split_seed: _Seed


class Encoder(Section):
    name: Name
    dropout: Share | None
    learning_rate: Positive


class TaskEncoder(Encoder):
    pooling: Annotated[Literal["first", "mean", "last"], ANY_CASE]
    max_tokens: Annotated[int, Field(ge=8)]
    frozen_layers: Annotated[int, Field(ge=0)] = 0
    lora_rank: Count | None = None


class ParserParams(Section):
    lm: Encoder
    arc_width: Count
    label_width: Count
    dropout: Share
    learning_rate: Positive
    seed: _Seed
    train: _Train


class Parsing(Section):
    by: Annotated[Literal["parser", "files", "spacy"], ANY_CASE]
    spacy_pipeline: Name
    enhanced: bool


class GraphSide(Section):
    width: Count
    layers: Count
    bases: Count | None
    dropout: Share
    learning_rate: Positive
    light_weight: Share
    shuffled: bool = False


class Analyses(Section):
    sizes: Annotated[list[Count], distinct]
    seeds: Count
    probe: bool


class LabelerParams(Section):
    """What a trained model records: none of its maker's paths and addresses."""

    version: Literal[1]
    task: Annotated[TaskName, ANY_CASE]
    model: Annotated[Literal["lm", "sift", "light", "syntax"], ANY_CASE]
    seed: _Seed
    table: Table
    parsing: Parsing
    lm: TaskEncoder
    graph: GraphSide
    train: _Train

    @property
    def formalism(self) -> Formalism | None:
        """Of the graphs that training reads."""
        return None if self.model == "lm" else "syntax" if self.model == "syntax" else "dm"

    @property
    def predicts_from_graphs(self) -> bool:
        return self.model in ("sift", "syntax")

    @model_validator(mode="after")
    def _spacy_gives_syntax(self) -> Self:
        if self.parsing.by == "spacy" and self.formalism == "dm":
            raise ValueError("parsing.by: spaCy gives syntactic trees, so it needs model: syntax")
        return self


class SiftParams(LabelerParams):
    """The contents of pipelines/sift/params.yaml, by section and key."""

    sources: Sources
    download: Download
    parser: ParserParams
    analyses: Analyses


def load_sift_params(path: Path = PARAMS_FILE) -> SiftParams:
    """Read and check the SIFT pipeline's parameters."""
    return load_file(SiftParams, path, remedy="`kegcl sift preset NAME` writes one")
