"""Finetuning infused with dependency graphs. docs/sift.md describes this API.

model = kegcl.sift.load("data/sift/model")
model.label("The poet smiled.", "The poet didn't smile.").prediction
"""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kegcl.sift.trained_model import TrainedModel

__all__ = ["load"]


def load(
    folder: str | PathLike[str] = "data/sift/model", *, parses: str | PathLike[str] | None = None
) -> "TrainedModel":
    """On a GPU where there is one. `parses` is a file or a folder to take the graphs from."""
    from kegcl.sift.trained_model import TrainedModel

    return TrainedModel(folder, parses=parses)
