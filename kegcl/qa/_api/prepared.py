"""Preprocessing, and its results as one object."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ruamel.yaml import YAML, YAMLError

from kegcl import paths
from kegcl._io.checksums import ModelFormat
from kegcl._io.files import atomic_folder, copy_files, require_only
from kegcl._io.param_files import flat, parse_params, parse_yaml, with_changes
from kegcl._runtime.hardware import Device, _usable_device
from kegcl.errors import InputError, KegclError, first_line
from kegcl.knowledge._schema import GraphSchema
from kegcl.params import ModelParams, Params, load_params
from kegcl.qa import steps
from kegcl.qa._api.question_sets import QuestionSet, checked_split, read_questions
from kegcl.qa._api.sources import source_path
from kegcl.qa._data.findings import Findings, stored_findings
from kegcl.qa._data.open_questions import load_open_questions
from kegcl.qa._data.questions import load_answers, load_questions
from kegcl.qa._data.sentences import load_sentences
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._reading.preflight import _check_models
from kegcl.qa.steps._read_questions import store_questions

if TYPE_CHECKING:
    import networkx
    import torch_geometric.data

_FORMAT = ModelFormat(
    "prepared questions",
    1,
    "prepared.json",
    "holds neither what `Prepared.save` wrote, nor a project after `dvc repro`",
)
_FILES = [
    *(paths.QUESTIONS, paths.ANSWERS, paths.GRAPH, paths.GLOSSARY, paths.GROUNDINGS),
    *(paths.DESCRIPTIONS, paths.DESCRIPTIONS_WITHOUT_CONCEPT, paths.API_SENSES, paths.SUBGRAPHS),
    *(
        paths.SENTENCE_ENCODER,
        paths.CONTEXTS,
        paths.CONTEXTS_WITHOUT_CONCEPT,
        paths.CONTEXT_VECTORS,
    ),
]
# What was prepared by an earlier release lacks these.
_LATER_FILES = [paths.CORPUS, paths.SENTENCES, paths.OPEN_QUESTIONS]
_STAGES = {
    *("read_corpus", "search"),
    *("read_questions", "read_graph", "read_glossary", "ground"),
    *("describe", "tokenize", "retrieve", "encode"),
}
_METRICS = {
    name: paths.METRICS / f"{name}.json"
    for name in ("questions", "ground", "describe", "tokenize", "retrieve", "search")
}
#: The parameters that decide a question's input to the model.
INPUT_KEYS = (
    "knowledge.",
    "ground.",
    "sentence_encoder.",
    "retrieve.",
    "describe.",
    "context.",
    "lm.name",
    "lm.layout",
    "graph.edges",
    "graph.noise",
)
#: And those that decide the rest of what is prepared.
PREPARATION_KEYS = (*INPUT_KEYS, "dataset", "sources.", "questions.", "wiktionary_api.enabled")


class Prepared:
    """Questions with their subgraphs, definitions and tokens. `kegcl.prepare` makes one.

    Its files are in a temporary folder, which goes when the object does. `save` keeps them.
    """

    #: Those that it was prepared under, and that `kegcl.train` uses by default.
    params: Params

    def __init__(self, _folder: Path, _params: Params) -> None:
        self._place, self.params = _folder, _params
        self._stamps = _stamps(_folder)

    @property
    def _folder(self) -> Path:
        if _stamps(self._place) != self._stamps:
            raise InputError(self._place, "has been written since it was opened; load it again")
        return self._place

    @cached_property
    def questions(self) -> QuestionSet:
        """The questions, with their splits and answers."""
        folder = self._folder
        opened = load_open_questions(folder / paths.OPEN_QUESTIONS)
        questions = {each.id: each for each in load_questions(folder / paths.QUESTIONS)}
        questions |= {each.id: each for each, _ in opened}
        answers = {each.id: names for each, names in opened if names}
        return QuestionSet([*questions.values()], load_answers(folder / paths.ANSWERS) | answers)

    @cached_property
    def schema(self) -> GraphSchema:
        """The kinds of node, the relations and the node features of the subgraphs."""
        sentences = load_sentences(self._folder / paths.SENTENCES)
        return Subgraphs.load(self._folder / paths.SUBGRAPHS)._with_sentences(sentences).schema

    @property
    def metrics(self) -> dict[str, Any]:
        """What each step found, as in the pipeline's files under metrics/."""
        files = {name: self._folder / at for name, at in _METRICS.items()}
        return {name: json.loads(at.read_bytes()) for name, at in files.items() if at.exists()}

    def to_pyg(self, split: str | None = None) -> "torch_geometric.data.Dataset":
        """A PyG `Data` for each choice of each question, in order, of one split or of all.

        The data set makes them as they are asked for. docs/python.md lists their attributes.
        """
        from kegcl.qa._api.graph_exports import PygSubgraphs

        return PygSubgraphs(self._findings(split), load_answers(self._folder / paths.ANSWERS))

    def to_networkx(self, split: str | None = None) -> Iterator["networkx.MultiDiGraph"]:
        """The same subgraphs one by one, with concepts' names as nodes and relations as keys."""
        from kegcl.qa._api.graph_exports import networkx_subgraphs

        return networkx_subgraphs(self._findings(split), load_answers(self._folder / paths.ANSWERS))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write it to a folder that is new, empty, or one that this method wrote before."""
        target, own = Path(folder).expanduser(), [_FORMAT.header]
        if (target / _FORMAT.header).is_file():
            with _FORMAT.open(target) as header:
                own += header["files"]
        require_only(target, own)
        later = [
            each for each in (*_LATER_FILES, *_METRICS.values()) if (self._folder / each).exists()
        ]
        within = (self._folder / each for each in (*_FILES, *later))
        files = [path for at in within for path in (at, *at.rglob("*")) if not path.is_dir()]
        names = [path.relative_to(self._folder).as_posix() for path in files]
        with atomic_folder(target) as scratch:
            copy_files(self._folder, names, scratch)
            _FORMAT.write(scratch, {"params": self.params.model_dump(by_alias=True)})

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open what `save` wrote, or a project's folder after `dvc repro`. Neither is changed."""
        folder = Path(folder).expanduser().absolute()
        if (folder / "dvc.lock").is_file() and all((folder / each).exists() for each in _FILES):
            return cls(folder, _reproduced_params(folder))
        with _FORMAT.open(folder, verify=True) as header:
            return cls(
                folder, parse_params(Params, header["params"], origin=folder / _FORMAT.header)
            )

    def __repr__(self) -> str:
        return f"Prepared({self.questions!r})"

    def _findings(self, split: str | None) -> Findings:
        return stored_findings(self._folder, None if split is None else checked_split(split))


def prepare(
    params: Params,
    questions: Any = None,
    *,
    graph: str | PathLike[str] | None = None,
    glossary: str | PathLike[str] | None = None,
    corpus: str | PathLike[str] | None = None,
    device: Device = None,
) -> Prepared:
    """Ground, describe, retrieve and tokenise, as the pipeline's stages before `train` do.

    `questions` is anything that `read_questions` takes, and `glossary` is a file. `graph` and
    `corpus` are each a file or a folder. All default to the parameters' sources. The sample comes
    with kegcl, and official files are downloaded to the cache.
    The sentence encoder and a frozen language model run on `device`.
    """
    if not isinstance(params, Params):
        raise KegclError(
            f"prepare takes the parameters first, as from load_preset, got {params!r:.40}"
        )
    device, read = _usable_device(device), read_questions(questions, params)
    files = {"conceptnet": graph, "wiktionary": glossary, "corpus": corpus}
    changes: dict[str, Any] = {f"sources.{key}": at for key, at in files.items() if at is not None}
    is_official = params.dataset in ("csqa", "obqa") and isinstance(questions, str | PathLike)
    if questions is not None and not is_official:  # metrics name their data set
        changes["dataset"] = "custom"
    params = changed(params, changes)
    _check_models(params)
    placed = changed(params, {f"sources.{key}": source_path(params, key) for key in files})

    prepared = Prepared(folder := scratch_folder(), params)
    remove_with(prepared, folder)
    steps.read_graph(placed, folder)
    store_questions(params, folder, read.questions, read.answers)
    steps.read_glossary(placed, folder)
    steps.read_corpus(placed, folder, device=device)
    steps.ground(params, folder)
    steps.describe(params, folder, device=device)
    steps.retrieve(params, folder, device=device)
    steps.search(params, folder, device=device)
    steps.tokenize(params, folder)
    steps.encode(params, folder, device=device)
    prepared._stamps = _stamps(folder)
    return prepared


def changed(params: Params, changes: Mapping[str, Any]) -> Params:
    content = with_changes(params.model_dump(by_alias=True), changes)
    return parse_params(Params, content, origin=Path("params"))


def differences(prepared: ModelParams, wanted: ModelParams, keys: tuple[str, ...]) -> list[str]:
    """The parameters among `keys` under which questions were prepared otherwise than `wanted`."""
    keys += ("lm.frozen", "lm.pooling") * wanted.lm.frozen
    then, now = (flat(each.model_dump(by_alias=True)) for each in (prepared, wanted))
    return [key for key in now if _is_among(key, keys) and then.get(key) != now[key]]


def scratch_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="kegcl-"))


def remove_with(owner: object, folder: Path) -> None:
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)


def _stamps(folder: Path) -> list[tuple[int, int]]:
    found = ((folder / each).stat() for each in _FILES + _LATER_FILES if (folder / each).exists())
    return [(each.st_ino, each.st_mtime_ns) for each in found]


def _is_among(key: str, keys: tuple[str, ...]) -> bool:
    return key in keys or f"{key.partition('.')[0]}." in keys


def _reproduced_params(project: Path) -> Params:
    """Those of params.yaml, if the stages last ran under them."""
    params, lock = load_params(project / "params.yaml"), project / "dvc.lock"
    now = flat(parse_yaml((project / "params.yaml").read_bytes(), project / "params.yaml"))
    try:
        stages = YAML(typ="safe").load(lock)["stages"]
        for name in stages.keys() & _STAGES:
            for key, value in flat(stages[name]["params"]["params.yaml"]).items():
                if value != now.get(key):
                    raise InputError(project, f"{key} has changed since it ran; run `dvc repro`")
    except (YAMLError, KeyError, TypeError, AttributeError) as error:
        raise InputError(lock, f"damaged ({first_line(error)})") from None
    return params
