"""A graph encoder of the user's own, which `graph.encoder` names by its import path."""

import inspect
import os
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from kegcl.errors import KegclError, first_line
from kegcl.params import ENCODER_NAMES, load_params

_TRUST = "KEGCL_TRUSTED_ENCODER"


def own_encoder(path: str, **sizes: int) -> nn.Module:
    """An instance, checked to take the encoders' arguments and to keep its input's shape."""
    kind = _encoder_class(path)
    try:
        inspect.signature(kind).bind(**sizes)
        inspect.signature(kind.forward).bind("self", "x", "graph", "edge_mask", "node_mask")
    except TypeError as error:
        raise KegclError(
            f"graph.encoder: {path} must be made with {', '.join(sizes)} and called with "
            f"x, graph, edge_mask, node_mask ({error})"
        ) from None

    def check_shape(_: nn.Module, inputs: Any, output: Any) -> None:
        got = list(output.shape) if isinstance(output, Tensor) else type(output).__name__
        if got != (wanted := list(inputs[0].shape)):
            raise KegclError(f"graph.encoder: {path} must return x's shape, {wanted}, not {got}")

    encoder = kind(**sizes)
    encoder.register_forward_hook(check_shape)
    return encoder


def encoder_source(path: str) -> list[Path]:
    """The file that defines an encoder, if it is not one of kegcl's."""
    if path in ENCODER_NAMES:
        return []
    kind = _encoder_class(path)
    with suppress(OSError, TypeError):  # a notebook has no file
        if (file := inspect.getsourcefile(kind)) and Path(file).is_file():
            return [Path(file)]
    return []


def require_trust(path: str) -> None:
    """A model from someone else must not choose what gets imported."""
    if path in (*ENCODER_NAMES, os.environ.get(_TRUST)):
        return
    if not (Path("params.yaml").is_file() and load_params().graph.encoder == path):
        raise KegclError(
            f"this model's graph encoder is {path}, and importing that runs its code. If you "
            f"trust it, set {_TRUST}={path}, or give it to kegcl.load as trusted_encoder"
        )


def _encoder_class(path: str) -> type[nn.Module]:
    # The stages see the project's folder, and so should the commands. Last, to shadow nothing.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise KegclError(f"graph.encoder: cannot import {path} ({first_line(error)})") from None
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise KegclError(f"graph.encoder: {path} is not a subclass of torch.nn.Module")
    return found
