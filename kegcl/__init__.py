"""Language models that reason over graphs. docs/answering.md describes this API.

model = kegcl.load("data/model")
model.answer("What is cheese made of?", ["milk", "flour", "rice"]).text
"""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from kegcl.errors import KegclError

if TYPE_CHECKING:
    from kegcl.qa.answerer import Answerer
    from kegcl.qa.answers import Answer, Explanation
    from kegcl.qa.evidence import Evidence
    from kegcl.qa.questions import Question

__all__ = ["Answer", "Answerer", "Evidence", "Explanation", "KegclError", "Question", "load"]

# Imported on first use, so that `kegcl --help` waits for neither torch nor Arrow.
_MODULES = {
    "Answer": "answers",
    "Answerer": "answerer",
    "Evidence": "evidence",
    "Explanation": "answers",
    "Question": "questions",
}


def load(folder: str | PathLike[str] = "data/model", *, device: str | None = None) -> "Answerer":
    """A trained model, on `device` or else on a GPU where there is one. Nothing is downloaded."""
    from kegcl.qa.answerer import Answerer

    return Answerer(folder, device=device)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'kegcl' has no attribute {name!r}")
    return getattr(import_module(f"kegcl.qa.{_MODULES[name]}"), name)
