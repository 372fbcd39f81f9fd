"""The pretrained model under an adapter, which a stored model names and does not hold."""

import hashlib
import zlib
from typing import Any, NamedTuple

import torch
from torch import nn

from kegcl._runtime.messages import warn
from kegcl.errors import KegclError
from kegcl.text._pretrained import load_as, revision_of

_PARAMETER = "lm.name"


class Base(NamedTuple):
    #: The commit on the Hub. None for a folder.
    revision: str | None
    checksum: str


def base_of(adapted: Any, name: str) -> Base | None:
    """None unless `name` gives these very weights again, as it may not after a folder changed."""
    base = Base(revision_of(name), _checksum(adapted))
    try:
        with torch.random.fork_rng([]):
            load_base(name, base, adapted.config)
    except KegclError:
        warn(
            f"{name} does not give the adapters' base as safetensors, so the model is stored whole"
        )
        return None
    return base


def load_base(name: str, base: Base, config: Any) -> Any:
    """A shared model chooses `name`, so no pickle is read, and the configuration is its own."""
    options = {"revision": base.revision or "main", "use_safetensors": True}
    try:
        lm = load_as(config, name, parameter=_PARAMETER, **options)
    except KegclError as error:
        raise KegclError(
            f"this model is an adapter, and needs its base. {error}. Where the base is at hand, "
            "`kegcl export` writes a model that needs none"
        ) from None
    if _checksum(lm) != base.checksum:
        raise KegclError(f"{name} no longer has the weights that this model's adapter was made for")
    return lm


def _checksum(lm: nn.Module) -> str:
    """Of the values in bfloat16 and in no order, so that neither precision nor names matter."""
    sums = sorted(
        zlib.crc32(weight.detach().cpu().bfloat16().contiguous().view(torch.int16).numpy().data)
        for name, weight in lm.named_parameters()
        if "lora_" not in name and "pooler" not in name  # a pooler is unused, and often random
    )
    return hashlib.sha256(str(sums).encode()).hexdigest()[:16]
