"""How a sentence encoder's makers pool it and prompt it, from sentence-transformers' files."""

from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from kegcl._io.files import write_json
from kegcl._runtime.messages import warn
from kegcl.errors import KegclError, first_line
from kegcl.text._pretrained import optional_json

_MODULES, _PROMPTS = "modules.json", "config_sentence_transformers.json"
#: By the older flags' names. Vectors are normalised, so a mean over √n is the mean.
_MODES = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",
    "max_tokens": "max",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}


class Usage(NamedTuple):
    """The defaults are for a model that has no such files."""

    pooling: str = "mean"
    #: Put before a question.
    query_prompt: str = ""
    #: Put before all else: a choice, a concept's name, a definition.
    document_prompt: str = ""
    pools_prompt: bool = True

    def pool(self, states: Tensor, mask: Tensor) -> Tensor:
        """Shapes: [texts, tokens, width] and [texts, tokens] → [texts, width], up to a factor."""
        rank = mask.cumsum(dim=1)
        if self.pooling == "max":
            return states.masked_fill(~mask.unsqueeze(2), -1e9).amax(dim=1)
        if self.pooling == "cls":
            return states[:, 0]
        if self.pooling == "lasttoken":
            mask = mask & (rank == rank[:, -1:])
        elif self.pooling == "weightedmean":
            mask = mask * mask.new_ones(mask.shape).cumsum(dim=1)
        return (states * mask.unsqueeze(2)).sum(dim=1)

    def save(self, folder: Path) -> None:
        """In the files that `read_usage` reads."""
        if self != Usage():
            write_json(folder / _MODULES, [{"type": "Pooling", "path": "pooling"}])
            pooling = {"pooling_mode": self.pooling, "include_prompt": self.pools_prompt}
            write_json(folder / "pooling" / "config.json", pooling)
            prompts = {"query": self.query_prompt, "document": self.document_prompt}
            write_json(folder / _PROMPTS, {"prompts": prompts})


def read_usage(name: str, *, parameter: str) -> Usage:
    def read(file: str) -> Any:
        return optional_json(name, file, parameter=parameter) or {}

    try:
        modules = {each["type"].rpartition(".")[2]: each["path"] for each in read(_MODULES)}
        if "Pooling" not in modules:
            return Usage()
        if unused := sorted(modules.keys() - {"Transformer", "Pooling", "Normalize"}):
            warn(f"{parameter}: {name} is used without its {' and '.join(unused)} module")
        pooling, settings = read(f"{modules['Pooling']}/config.json"), read(_PROMPTS)
        prompts = settings.get("prompts") or {}
        usual = prompts.get(settings.get("default_prompt_name"), "")
        return Usage(
            _mode(pooling),
            prompts.get("query") or usual,
            next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), usual),
            pooling.get("include_prompt", True),
        )
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        problem = f"cannot use the pooling of {name} ({first_line(error)})"
        raise KegclError(f"{parameter}: {problem}") from None


def _mode(pooling: dict[str, Any]) -> str:
    given = pooling.get("pooling_mode") or [
        key for key in _MODES if pooling.get(f"pooling_mode_{key}")
    ]
    modes = [_MODES.get(each, each) for each in ([given] if isinstance(given, str) else given)]
    if len(modes) != 1 or modes[0] not in _MODES.values():
        raise ValueError(f"it is {' with '.join(modes) or 'not given'}")
    return modes[0]
