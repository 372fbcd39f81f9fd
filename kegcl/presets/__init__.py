"""Named recipes for params.yaml.

sample.yaml holds every parameter. Each other file holds what it changes in the one it `extends`.
"""

from collections.abc import Mapping
from importlib.resources import files
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from kegcl._io.param_files import parse_params, with_changes
from kegcl.errors import KegclError
from kegcl.params import Params

PRESETS = (
    "sample",
    "csqa",
    "csqa-cpu",
    "csqa-large",
    "csqa-mini",
    "csqa-sweep",
    "obqa",
    "obqa-cpu",
    "obqa-large",
    "custom",
    "custom-cpu",
    "reader",
)


def load_preset(name: str, changes: Mapping[str, Any] | None = None) -> Params:
    """The parameters of a named recipe, such as "sample", "csqa-cpu" or "custom-cpu".

    `changes` is nested as params.yaml is, or has keys such as "train.epochs".
    """
    return parse_params(
        Params, YAML(typ="safe").load(preset_text(name, changes)), origin=Path(name)
    )


def preset_text(name: str, changes: Mapping[str, Any] | None = None) -> str:
    """A preset as the text of params.yaml, comments included."""
    if name not in PRESETS:
        raise KegclError(f"no preset {name!r}; choose from {', '.join(PRESETS)}")
    return recipe_text(name, changes)


def recipe_text(name: str, changes: Mapping[str, Any] | None = None) -> str:
    """As `preset_text`, for any pipeline's recipe, such as sift/cpu."""
    yaml, text = _round_trip_yaml(), StringIO()
    yaml.dump(with_changes(_recipe(name, yaml), changes or {}), text)
    return text.getvalue()


def _round_trip_yaml() -> YAML:
    yaml = YAML()
    yaml.width = 4096  # never fold a long path
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def _recipe(name: str, yaml: YAML) -> Any:
    recipe = yaml.load((files(__name__) / f"{name}.yaml").read_text(encoding="utf-8"))
    base = recipe.pop("extends", None)
    return with_changes(_recipe(base, yaml), recipe) if base else recipe
