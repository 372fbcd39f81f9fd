"""The `encode` stage."""

from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl.params import Params
from kegcl.qa._data.contexts import Contexts, save_context_vectors

if TYPE_CHECKING:
    from kegcl._runtime.hardware import Device


def encode(params: Params, project: Path = Path(), *, device: "Device" = None) -> None:
    """With `lm.frozen`, read each context once, so that training need not."""
    vectors = {}  # DVC has no optional stage, so otherwise the file is empty
    if params.lm.frozen:
        from kegcl.qa._prepare.frozen_vectors import ContextEncoder

        encoder = ContextEncoder(params.lm, device=device)
        for path in (project / paths.CONTEXTS, project / paths.CONTEXTS_WITHOUT_CONCEPT):
            vectors[path.stem] = encoder.encode(Contexts.load(path))
    save_context_vectors(project / paths.CONTEXT_VECTORS, vectors, params.lm)
