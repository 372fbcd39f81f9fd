"""`train.start_from`: going on from the weights of a trained model."""

from pathlib import Path

from kegcl import paths
from kegcl._io.param_files import flat
from kegcl._runtime.messages import listed
from kegcl.errors import KegclError
from kegcl.params import ModelParams
from kegcl.qa._modeling.model_header import stored_header

# Those that decide which weights there are, and what they mean.
_MUST_AGREE = (
    *("sentence_encoder.name", "retrieve.hints", "retrieve.definitions", "scorer.width"),
    *(f"lm.{key}" for key in ("name", "pooling", "centered")),
    *(f"graph.{key}" for key in ("encoder", "width", "layers", "heads", "relations", "readout")),
    *(f"graph.{key}" for key in ("scatter_edges", "fusion", "count_edges", "bases", "blocks")),
    *(f"graph.{key}" for key in ("type_vectors", "relation_messages", "token_attention")),
)


def starting_folder(params: ModelParams) -> Path | None:
    """The folder, once it is known that its model fits these parameters. It needs no torch."""
    if not params.train.start_from:
        return None
    folder = Path(params.train.start_from).expanduser()
    if folder.resolve() == paths.MODEL.resolve():
        raise KegclError(
            f"train.start_from: training replaces {paths.MODEL}; copy it with `kegcl export FOLDER`"
        )
    try:
        trained = stored_header(folder).header.params
    except KegclError as error:
        raise KegclError(f"train.start_from: {error}") from None
    then, now = (flat(each.model_dump()) for each in (trained, params))
    is_adapted = trained.lm._is_adapted or params.lm._is_adapted
    keys = _MUST_AGREE + ("lm.lora_rank", "lm.frozen_layers", "lm.frozen") * is_adapted
    keys += ("lm.frozen",) * params.lm.frozen  # whose vectors are made from the pretrained weights
    if other := [f"{key}: {then[key]}" for key in dict.fromkeys(keys) if then[key] != now[key]]:
        raise KegclError(f"train.start_from: that model needs {listed(other, most=len(other))}")
    return folder
