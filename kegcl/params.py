"""The typed contents of params.yaml. docs/parameters.md says what each key means."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError
from ruamel.yaml import YAML, YAMLError

from kegcl.errors import InputError, first_line

_VERSION = 1

_Name = Annotated[str, Field(min_length=1)]
_Count = Annotated[int, Field(ge=1)]
_Positive = Annotated[float, Field(gt=0)]
_Weight = Annotated[float, Field(ge=0)]
_Share = Annotated[float, Field(ge=0, lt=1)]
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise PydanticCustomError("pattern", f"should be {expected}")
        return value

    return AfterValidator(check)


_Url = Annotated[str, _matching(r"https?://[^\s/]+\S*", "an http or https address")]
_Sha256 = Annotated[str, _ANY_CASE, _matching("[0-9a-f]{64}", "64 hexadecimal digits, or null")]
# It goes into a request header, within brackets.
_Contact = Annotated[
    str,
    _matching(
        r"(?=[ -~]{1,200}$)[^()]*(@|://)[^()]+",
        "an email or web address in ASCII, without brackets",
    ),
]


ENCODER_NAMES = ("kegcl", "gcn", "rgcn", "gat", "transformer", "star", "edge_count", "none")


def _encoder(name: str) -> str:
    if name.lower() in ENCODER_NAMES:
        return name.lower()
    if not re.fullmatch(r"(?!\d)\w+(\.\w+)*[.:]\w+", name):
        expected = f"{', '.join(ENCODER_NAMES)}, or an import path such as encoders.mine.MyEncoder"
        raise PydanticCustomError("encoder", f"should be {expected}")
    return name


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class SourceParams(_Section):
    questions: _Name
    conceptnet: _Name
    wiktionary: _Name


class Address(_Section):
    url: _Url
    sha256: _Sha256 | None


class DownloadParams(_Section):
    timeout_seconds: _Positive
    csqa_train: Address
    csqa_dev: Address
    csqa_test: Address
    csqa_ids: Address
    obqa: Address
    conceptnet: Address
    wiktionary: Address


class WiktionaryApiParams(_Section):
    enabled: bool
    contact: _Contact | None
    requests_per_minute: _Positive
    url: _Url

    @model_validator(mode="after")
    def _has_contact(self) -> Self:
        if self.enabled and not self.contact:
            raise ValueError(
                "wiktionary_api.contact: Wiktionary asks for a way to reach you; "
                "give your email or web address"
            )
        return self


class QuestionParams(_Section):
    passage_field: _Name | None
    dev_share: Annotated[float, Field(gt=0, lt=1)]
    test_share: _Share
    split_seed: Annotated[int, Field(ge=0)]

    @model_validator(mode="after")
    def _leaves_training_questions(self) -> Self:
        if self.dev_share + self.test_share >= 1:
            raise ValueError(
                "questions.dev_share and questions.test_share leave nothing to train on"
            )
        return self


class KnowledgeParams(_Section):
    drop_self_loops: bool
    drop_relations: list[_Name]
    drop_hubs: list[_Name]


class GroundParams(_Section):
    spacy_pipeline: _Name
    max_ngram: _Count


class SentenceEncoderParams(_Section):
    name: _Name


class RetrieveParams(_Section):
    # Nodes are numbered within their graph in 16 bits.
    max_nodes: Annotated[int, Field(ge=1, le=32767)]
    hints: bool = False


class DescribeParams(_Section):
    sense: Annotated[Literal["first", "closest"], _ANY_CASE]
    use_question_concept: bool


class ContextParams(_Section):
    max_tokens: Annotated[int, Field(ge=8)]
    max_description_tokens: Annotated[int, Field(ge=0)]


class LanguageModelParams(_Section):
    name: _Name
    pooling: Annotated[Literal["first", "mean"], _ANY_CASE]
    frozen: bool
    frozen_layers: Annotated[int, Field(ge=0)]
    dropout: _Share | None
    learning_rate: _Positive
    gradient_checkpointing: bool = False


class GraphParams(_Section):
    encoder: Annotated[str, AfterValidator(_encoder)]
    width: _Count
    layers: _Count
    heads: _Count
    learning_rate: _Positive
    scatter_edges: bool = True
    shuffled: bool = False
    fusion: bool = True
    readout: Annotated[Literal["mean", "by_type"], _ANY_CASE] = "mean"
    count_edges: bool = False
    bases: _Count | None = None
    blocks: _Count | None = None

    @model_validator(mode="after")
    def _parts_divide_width(self) -> Self:
        for key, count in (("heads", self.heads), ("blocks", self.blocks or 1)):
            if self.width % count:
                raise ValueError(
                    f"graph.width ({self.width}) must be a multiple of graph.{key} ({count})"
                )
        if self.bases and self.blocks:
            raise ValueError("graph.bases and graph.blocks exclude each other; set one to null")
        return self


class ScorerParams(_Section):
    width: _Count
    dropout: _Share


class AugmentParams(_Section):
    node_drop: _Share
    edge_drop: _Share
    max_drop: _Share
    adaptive: bool = True


class ContrastParams(_Section):
    hard_negative_weight: _Weight
    temperature: _Positive


class TrainParams(_Section):
    epochs: _Count
    batch_size: _Count
    accumulation_steps: _Count
    warmup_share: _Share
    weight_decay: _Weight
    max_gradient_norm: _Positive
    patience: _Count
    precision: Annotated[Literal["auto", "float32", "bfloat16"], _ANY_CASE]
    processes: _Count = 1
    machines: _Count = 1

    @model_validator(mode="after")
    def _has_work_for_each_process(self) -> Self:
        if self.batch_size < (total := self.processes * self.machines):
            raise ValueError(
                f"train.batch_size ({self.batch_size}) is shared among the processes, so it must "
                f"be at least train.processes times train.machines ({total})"
            )
        return self


class ModelParams(_Section):
    """What a trained model records: all but its maker's paths and addresses."""

    version: Literal[1]
    dataset: Annotated[Literal["sample", "csqa", "obqa", "custom"], _ANY_CASE]
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    lambda_: _Weight = Field(alias="lambda")
    questions: QuestionParams
    knowledge: KnowledgeParams
    ground: GroundParams
    sentence_encoder: SentenceEncoderParams
    retrieve: RetrieveParams
    describe: DescribeParams
    context: ContextParams
    lm: LanguageModelParams
    graph: GraphParams
    scorer: ScorerParams
    augment: AugmentParams
    contrast: ContrastParams
    train: TrainParams


class Params(ModelParams):
    sources: SourceParams
    download: DownloadParams
    wiktionary_api: WiktionaryApiParams


_Kind = TypeVar("_Kind", bound=ModelParams)


def load_params(path: Path = Path("params.yaml")) -> Params:
    """Read and check a parameters file. Any fault is one line that names the key."""
    try:
        # YAML 1.2, as DVC reads it: 2e-05 is a number.
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(path, f"{error.strerror}; `kegcl preset NAME` writes one") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or first_line(error)
        raise InputError(path, problem, line=mark.line + 1 if mark else None) from None
    return parse_params(Params, content, origin=path)


def parse_params(kind: type[_Kind], content: Any, *, origin: Path) -> _Kind:
    """Check parameters that were read from `origin`."""
    if not isinstance(content, Mapping):
        raise InputError(origin, "expected `key: value` lines; `kegcl preset NAME` writes them")
    version = content.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise InputError(origin, f"version {version} is newer than this kegcl's; upgrade kegcl")
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        # A misspelt key is both unknown and missing, and the unknown one is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(origin, _explain(fault)) from None


def _explain(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    match fault["type"]:
        case "extra_forbidden":
            close = difflib.get_close_matches(key.lower(), _keys(Params), n=1)
            return f"unknown parameter {key}" + (f"; did you mean {close[0]}?" if close else "")
        case "missing":
            return f"parameter {key} is missing"
        case "value_error":
            return str(fault["ctx"]["error"])
        case "model_type":
            return f"{key}: expected a section of `key: value` lines, got {fault['input']!r}"
    return f"{key}: {fault['msg'].removeprefix('Input ')}, got {fault['input']!r}"


def _keys(section: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in section.model_fields.items():
        keys.append(prefix + (field.alias or name))
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            keys += _keys(field.annotation, f"{prefix}{name}.")
    return keys
