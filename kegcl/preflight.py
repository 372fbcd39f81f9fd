"""Checks of what the parameters name outside the file, so that no fault waits for a late stage."""

from importlib.util import find_spec
from pathlib import Path

from kegcl.errors import KegclError
from kegcl.params import Params


def missing_sources(params: Params) -> list[tuple[str, str]]:
    """The key and path of each source that does not exist."""
    return [(key, path) for key, path in params.sources if not Path(path).exists()]


def preflight(params: Params) -> None:
    """Raise for the first fault. Of the models, only configurations are downloaded."""
    from kegcl.knowledge.conceptnet import RELATIONS
    from kegcl.knowledge.graph import relation_numbers
    from kegcl.pretrained import load_config

    for key, path in missing_sources(params):
        raise KegclError(f"sources.{key}: {path} does not exist")
    relation_numbers(params.knowledge.drop_relations, RELATIONS)
    pipeline = params.ground.spacy_pipeline
    installed = pipeline.isidentifier() and find_spec(pipeline)
    if not (pipeline == "blank" or installed or Path(pipeline).is_dir()):
        raise KegclError(f"ground.spacy_pipeline: {pipeline} is not installed")

    load_config(params.sentence_encoder.name, parameter="sentence_encoder.name")
    config = load_config(params.lm.name, parameter="lm.name")
    limits = [
        ("context.max_tokens", params.context.max_tokens, "max_position_embeddings", "positions"),
        ("lm.frozen_layers", params.lm.frozen_layers, "num_hidden_layers", "layers"),
    ]
    for key, value, field, unit in limits:
        if value > (limit := getattr(config, field, value)):
            raise KegclError(f"{key}: is {value}, but {params.lm.name} has {limit} {unit}")
