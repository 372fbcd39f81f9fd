"""A trained model on disk: JSON and safetensors, so that loading it runs no code."""

import json
from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from kegcl.artifacts import atomic_path, check_format, write_json, write_text
from kegcl.errors import InputError, first_line
from kegcl.params import parse_params
from kegcl.qa.model import KegclModel

_FORMAT, _VERSION = "model", 1
_HEADER, _WEIGHTS, _LM_CONFIG = "model.json", "model.safetensors", "lm/config.json"


def save_qa_model(folder: Path, model: KegclModel, tokenizer: Any) -> None:
    with atomic_path(folder / _WEIGHTS) as scratch:
        save_model(model, str(scratch))
    write_text(folder / _LM_CONFIG, model.text.lm.config.to_json_string())
    tokenizer.save_pretrained(folder / "lm")
    params = model.params.model_dump(by_alias=True)
    # A model gets shared, and the folders of its maker's machine should not go with it.
    params["sources"] = {key: Path(path).resolve().name for key, path in params["sources"].items()}
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "relations": model.relations,
        "feature_width": model.feature_width,
        "params": params,
    }
    # Last, so that a folder with a header is whole.
    write_json(folder / _HEADER, header)


def load_qa_model(folder: Path) -> KegclModel:
    """The model, on the CPU and ready to score. Nothing is downloaded."""
    if not (folder / _HEADER).is_file():
        raise InputError(folder, "holds no trained model; `dvc repro` makes one")
    try:
        header = json.loads((folder / _HEADER).read_bytes())
        check_format(folder / _HEADER, header, name=_FORMAT, version=_VERSION)
        config = transformers.AutoConfig.for_model(**json.loads((folder / _LM_CONFIG).read_bytes()))
        model = KegclModel(
            transformers.AutoModel.from_config(config).float(),
            parse_params(header["params"], origin=folder / _HEADER),
            relations=header["relations"],
            feature_width=header["feature_width"],
        )
        load_model(model, folder / _WEIGHTS)
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise InputError(folder, f"damaged model ({first_line(error)})") from None
    return model.eval()
