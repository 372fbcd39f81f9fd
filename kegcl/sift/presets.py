"""Named recipes for pipelines/sift/params.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from kegcl._io.param_files import parse_params
from kegcl.errors import KegclError
from kegcl.presets import recipe_text
from kegcl.sift.params import SiftParams

SIFT_PRESETS = ("sample", "cpu", "base")


def sift_preset_text(name: str, changes: Mapping[str, Any] | None = None) -> str:
    if name not in SIFT_PRESETS:
        raise KegclError(f"no preset {name!r}; choose from {', '.join(SIFT_PRESETS)}")
    return recipe_text(f"sift/{name}", changes)


def load_sift_preset(name: str, changes: Mapping[str, Any] | None = None) -> SiftParams:
    content = YAML(typ="safe").load(sift_preset_text(name, changes))
    return parse_params(SiftParams, content, origin=Path(name))
