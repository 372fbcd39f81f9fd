"""Checks of what the parameters name outside the file, so that no fault waits for a late stage."""

from importlib.util import find_spec
from pathlib import Path

from safetensors import SafetensorError, safe_open

from kegcl.errors import KegclError, first_line
from kegcl.knowledge._sources.conceptnet import RELATIONS, is_conceptnet
from kegcl.knowledge._sources.graphs import check_dropped_relations
from kegcl.params import _NO_CORPUS, Params
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.datasets import read_dataset
from kegcl.qa._reading.official_files import official_files
from kegcl.text._families import require_usable


def missing_sources(params: Params) -> list[tuple[str, str]]:
    """The key and path of each source that neither exists nor can be downloaded."""
    return [
        (key, path)
        for key, path in params.sources
        if not (Path(path).exists() or official_files(params, key) or path == _NO_CORPUS)
    ]


def preflight(params: Params) -> None:
    """Raise for the first fault. Nothing is downloaded but the models' configurations."""
    _checked_questions(params)


def _checked_questions(params: Params) -> tuple[list[Question], dict[str, int]] | None:
    """Those that `preflight` read, unless they are yet to be downloaded."""
    read = None
    for key, path in missing_sources(params):
        raise KegclError(f"sources.{key}: {path} does not exist")
    if all(file.path.exists() for file in official_files(params, "questions")):
        read = read_dataset(params.dataset, Path(params.sources.questions), params.questions)
    graph = Path(params.sources.conceptnet)
    if official_files(params, "conceptnet") or (not graph.is_dir() and is_conceptnet(graph)):
        check_dropped_relations(params.knowledge, RELATIONS)
    _check_models(params)
    return read


def _check_models(params: Params) -> None:
    from kegcl.text._pretrained import load_config, load_tokenizer

    pipeline = params.ground.spacy_pipeline
    installed = pipeline.isidentifier() and find_spec(pipeline)
    if not (pipeline == "blank" or installed or Path(pipeline).is_dir()):
        raise KegclError(f"ground.spacy_pipeline: {pipeline} is not installed")

    load_config(params.sentence_encoder.name, parameter="sentence_encoder.name")
    config = load_config(params.lm.name, parameter="lm.name")
    for section in ("sentence_encoder", "lm"):
        if Path(name := getattr(params, section).name).is_dir():
            load_tokenizer(name, parameter=f"{section}.name")
            _require_weights(Path(name), f"{section}.name")
    limits = [
        ("context.max_tokens", params.context.max_tokens, "max_position_embeddings", "positions"),
        ("lm.frozen_layers", params.lm.frozen_layers, "num_hidden_layers", "layers"),
    ]
    for key, value, field, unit in limits:
        if value > (limit := getattr(config, field, value)):
            raise KegclError(f"{key}: is {value}, but {params.lm.name} has {limit} {unit}")
    require_usable(config, params)


def _require_weights(folder: Path, parameter: str) -> None:
    files = [*folder.glob("model*.safetensors")] or [*folder.glob("pytorch_model*.bin")]
    if not files:
        raise KegclError(f"{parameter}: {folder} holds no weights, such as model.safetensors")
    for path in files:
        try:
            if path.suffix == ".safetensors":
                safe_open(path, "numpy")
        except (OSError, SafetensorError) as error:
            raise KegclError(f"{parameter}: {path} is damaged ({first_line(error)})") from None
