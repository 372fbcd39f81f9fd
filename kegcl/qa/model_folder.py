"""A trained model on disk: JSON and safetensors, so that loading it runs no code."""

import json
from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from kegcl.artifacts import tensors_path, write_text
from kegcl.errors import InputError, first_line
from kegcl.qa.model import KegclModel
from kegcl.qa.model_header import ModelHeader, read_model_header, write_model_header

_WEIGHTS, _LM_CONFIG = "model.safetensors", "lm/config.json"


def tokenizer_folder(folder: Path) -> Path:
    return folder / "lm"


def save_qa_model(folder: Path, model: KegclModel, tokenizer: Any) -> None:
    with tensors_path(folder / _WEIGHTS) as scratch:
        save_model(model, str(scratch))
    write_text(folder / _LM_CONFIG, model.text.lm.config.to_json_string())
    tokenizer.save_pretrained(tokenizer_folder(folder))
    # Last, so that a folder with a header is whole.
    write_model_header(folder, ModelHeader(model.params, model.relations, model.feature_width))


def load_qa_model(folder: Path) -> KegclModel:
    """The model, on the CPU and ready to score. Nothing is downloaded."""
    header = read_model_header(folder)
    try:
        config = transformers.AutoConfig.for_model(**json.loads((folder / _LM_CONFIG).read_bytes()))
        model = KegclModel(
            transformers.AutoModel.from_config(config).float(),
            header.params,
            relations=header.relations,
            feature_width=header.feature_width,
        )
        load_model(model, folder / _WEIGHTS)
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise InputError(folder, f"damaged model ({first_line(error)})") from None
    return model.eval()
