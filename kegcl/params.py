"""The typed contents of params.yaml. docs/parameters.md says what each key means."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from kegcl._io.param_files import (
    ANY_CASE,
    Count,
    Name,
    Positive,
    Section,
    Share,
    Url,
    Weight,
    load_file,
    matching,
)
from kegcl._runtime.older_stages import require_passed_on

_Sha256 = Annotated[str, ANY_CASE, matching("[0-9a-f]{64}", "64 hexadecimal digits, or null")]
# It goes into a request header, within brackets.
_Contact = Annotated[
    str,
    matching(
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


def _column(value: Any) -> Any:
    is_position = type(value) is int and 1 <= value <= 100_000
    if not (is_position or (isinstance(value, str) and re.search(r"[^\W_]", value))):
        raise PydanticCustomError("column", "should be a column's name, or its position from 1")
    return value


_Column = Annotated[str | int, BeforeValidator(_column)]
_ColumnList = Annotated[
    list[_Column],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    Field(min_length=1),
]


class _QuestionColumns(Section):
    question: _ColumnList | None = None
    choices: _ColumnList | None = None
    distractors: _ColumnList | None = None
    answer: _Column | None = None
    answers: _Column | None = None
    answer_file: Name | None = None
    answers_are: Annotated[Literal["labels", "texts", "from 0", "from 1"], ANY_CASE] | None = None
    id: _Column | None = None
    concept: _Column | None = None
    passage: _Column | None = None
    header: bool | None = None

    @model_validator(mode="after")
    def _has_one_meaning(self) -> Self:
        given = self.model_dump(exclude_none=True)
        for pair in [
            ("choices", "distractors"),
            ("answer", "answer_file"),
            *(("answers", other) for other in ("choices", "distractors", "answer", "answer_file")),
            ("distractors", "answer_file"),
            ("distractors", "answers_are"),
        ]:
            if given.keys() >= {*pair}:
                raise ValueError(f"questions.columns: {' and '.join(pair)} exclude each other")
        single = [self.answer, self.answers, self.id, self.concept, self.passage]
        listed = [*(self.question or []), *(self.choices or []), *(self.distractors or [])]
        _require_one_role("questions.columns", [*listed, *single])
        return self


class _KnowledgeColumns(Section):
    head: _Column | None = None
    relation: _Column | None = None
    tail: _Column | None = None
    weight: _Column | None = None
    header: bool | None = None
    term: _Column | None = None
    definition: _Column | None = None
    glossary_header: bool | None = None

    @model_validator(mode="after")
    def _has_one_meaning(self) -> Self:
        _require_one_role("knowledge.columns", [self.head, self.relation, self.tail, self.weight])
        _require_one_role("knowledge.columns", [self.term, self.definition])
        return self


def _require_one_role(key: str, columns: list[str | int | None]) -> None:
    given = [each.casefold() if isinstance(each, str) else each for each in columns if each]
    if twice := next((each for each in given if given.count(each) > 1), None):
        raise ValueError(f"{key}: column {twice!r} is given twice")


#: An empty file. A project that is older than it may lack it.
_NO_CORPUS = "data/empty-corpus.txt"


class SourceParams(Section):
    questions: Name
    conceptnet: Name
    wiktionary: Name
    corpus: Name = _NO_CORPUS


class Address(Section):
    url: Url
    sha256: _Sha256 | None


class DownloadParams(Section):
    timeout_seconds: Positive
    csqa_train: Address
    csqa_dev: Address
    csqa_test: Address
    csqa_ids: Address
    obqa: Address
    conceptnet: Address
    wiktionary: Address


class WiktionaryApiParams(Section):
    enabled: bool
    contact: _Contact | None
    requests_per_minute: Positive
    url: Url

    @model_validator(mode="after")
    def _has_contact(self) -> Self:
        if self.enabled and not self.contact:
            raise ValueError(
                "wiktionary_api.contact: Wiktionary asks for a way to reach you; "
                "give your email or web address"
            )
        return self


class QuestionParams(Section):
    passage_field: Name | None
    dev_share: Annotated[float, Field(gt=0, lt=1)]
    test_share: Share
    split_seed: Annotated[int, Field(ge=0)]
    columns: _QuestionColumns | None = None

    @model_validator(mode="after")
    def _leaves_training_questions(self) -> Self:
        if self.dev_share + self.test_share >= 1:
            raise ValueError(
                "questions.dev_share and questions.test_share leave nothing to train on"
            )
        if self.passage_field and self.columns and self.columns.passage:
            raise ValueError("set questions.passage_field or questions.columns.passage, not both")
        return self


class KnowledgeParams(Section):
    drop_self_loops: bool
    drop_relations: list[Name]
    drop_hubs: list[Name]
    columns: _KnowledgeColumns | None = None
    synonyms: list[Name] = Field(default_factory=list)


class GroundParams(Section):
    spacy_pipeline: Name
    max_ngram: Count


_Precision = Annotated[Literal["auto", "float32", "bfloat16"], ANY_CASE]


class SentenceEncoderParams(Section):
    name: Name
    precision: _Precision = "float32"


class RetrieveParams(Section):
    # Nodes are numbered within their graph in 16 bits.
    max_nodes: Annotated[int, Field(ge=1, le=32767)]
    hints: bool = False
    routes: Annotated[int, Field(ge=0, le=3)] = 0
    definitions: bool = False


class DescribeParams(Section):
    sense: Annotated[Literal["first", "context", "closest"], ANY_CASE]
    use_question_concept: bool


class ContextParams(Section):
    max_tokens: Annotated[int, Field(ge=8)]
    max_description_tokens: Annotated[int, Field(ge=0)]
    facts: Annotated[int, Field(ge=0)] = 0
    sentences: Annotated[int, Field(ge=0, le=100)] = 2
    min_sentence_score: Annotated[float, Field(ge=-1, le=1)] | None = None
    detours: bool = True


class LanguageModelParams(Section):
    name: Name
    pooling: Annotated[Literal["first", "mean", "last"], ANY_CASE]
    frozen: bool
    frozen_layers: Annotated[int, Field(ge=0)]
    dropout: Share | None
    learning_rate: Positive
    gradient_checkpointing: bool = False
    layout: Annotated[Literal["pair", "packed", "open"], ANY_CASE] = "pair"
    lora_rank: Count | None = None
    centered: bool = False

    @property
    def _is_adapted(self) -> bool:
        return bool(self.lora_rank) and not self.frozen


class GraphParams(Section):
    encoder: Annotated[str, AfterValidator(_encoder)]
    width: Count
    layers: Count
    heads: Count
    learning_rate: Positive
    scatter_edges: bool = True
    shuffled: bool = False
    fusion: bool = True
    readout: Annotated[Literal["mean", "by_type"], ANY_CASE] = "mean"
    count_edges: bool = False
    bases: Count | None = None
    blocks: Count | None = None
    edges: bool = True
    relations: Annotated[Literal["fixed", "words"], ANY_CASE] = "fixed"
    type_vectors: bool = False
    relation_messages: bool = False
    token_attention: bool = False
    noise: Annotated[float, Field(ge=0, le=0.9)] = 0.0

    @property
    def _reads_relation_words(self) -> bool:
        return self.relations == "words" or self.relation_messages

    @model_validator(mode="after")
    def _has_layers_for_its_forms(self) -> Self:
        for key in ("type_vectors", "relation_messages"):
            if getattr(self, key) and self.encoder not in ("kegcl", "edge_count", "none"):
                raise ValueError(f"graph.{key}: only graph.encoder: kegcl has this form")
        return self

    @model_validator(mode="after")
    def _can_read_words(self) -> Self:
        if self.relations == "words" and self.encoder not in ENCODER_NAMES:
            raise ValueError("graph.relations: an encoder of your own needs fixed, not words")
        return self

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


class ScorerParams(Section):
    width: Count
    dropout: Share
    calibrated: bool = False


class AugmentParams(Section):
    node_drop: Share
    edge_drop: Share
    max_drop: Share
    adaptive: bool = True
    keep_question: bool = True


class ContrastParams(Section):
    hard_negative_weight: Weight
    temperature: Positive
    form: Annotated[Literal["views", "text", "right", "connecting"], ANY_CASE] = "views"
    pretraining_epochs: Annotated[int, Field(ge=0)] = 0


class TrainParams(Section):
    epochs: Count
    batch_size: Count
    accumulation_steps: Count
    warmup_share: Share
    weight_decay: Weight
    max_gradient_norm: Positive
    patience: Count
    precision: _Precision
    processes: Count = 1
    machines: Count = 1
    start_from: Name | None = None
    label_share: Annotated[float, Field(gt=0, le=1)] = 1.0

    @model_validator(mode="after")
    def _has_work_for_each_process(self) -> Self:
        if self.batch_size < (total := self.processes * self.machines):
            raise ValueError(
                f"train.batch_size ({self.batch_size}) is shared among the processes, so it must "
                f"be at least train.processes times train.machines ({total})"
            )
        return self


class ModelParams(Section):
    """What a trained model records: all but its maker's paths and addresses."""

    version: Literal[1]
    dataset: Annotated[Literal["sample", "csqa", "obqa", "custom"], ANY_CASE]
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    lambda_: Weight = Field(alias="lambda")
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

    @model_validator(mode="after")
    def _has_tokens_to_attend_to(self) -> Self:
        if self.graph.token_attention and self.lm.frozen:
            raise ValueError("graph.token_attention: lm.frozen keeps no tokens; set it to false")
        return self


class Params(ModelParams):
    """The contents of params.yaml, by section and key: `params.train.epochs`.

    They cannot be changed in place. `lambda` is `params.lambda_`.
    """

    sources: SourceParams
    download: DownloadParams
    wiktionary_api: WiktionaryApiParams


def load_params(path: str | Path = Path("params.yaml")) -> Params:
    """Read and check a parameters file. Any fault is one line that names the key."""
    params = load_file(Params, path := Path(path), remedy="`kegcl preset NAME` writes one")
    if params.describe.sense == "context":
        require_passed_on("describe.sense: context", path)
    given = params.knowledge.columns or _KnowledgeColumns()
    if given.term or given.definition or given.glossary_header is not None:
        require_passed_on("knowledge.columns for a glossary", path)
    if not params.graph.edges:
        require_passed_on("graph.edges: false", path)
    if params.lm.layout != "pair":
        require_passed_on("lm.layout: packed", path)
    if params.context.facts:
        require_passed_on("context.facts", path)
    if params.retrieve.routes:
        require_passed_on("retrieve.routes", path)
    if params.retrieve.definitions:
        require_passed_on("retrieve.definitions", path)
    if params.graph.noise:
        require_passed_on("graph.noise", path)
    if params.sources.corpus != _NO_CORPUS:
        require_passed_on("sources.corpus", path)
    return params
