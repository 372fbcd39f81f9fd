"""`kegcl facts`."""

from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl._runtime.messages import note
from kegcl.errors import KegclError
from kegcl.qa._answering.named_models import named_model
from kegcl.qa._reading.typed_questions import typed_text

if TYPE_CHECKING:
    from kegcl.qa._answering.knowledge import RankedFact


def find_facts(
    text: str, model: Path | None, graph: list[Path] | None, corpus: list[Path] | None, count: int
) -> list["RankedFact"]:
    typed_text(text)  # before the seconds of loading
    if not (model or graph or corpus or paths.MODEL.exists()):
        raise KegclError("give --graph FILE, --corpus FILE or --model DIR")

    from kegcl.qa._answering.knowledge import Knowledge

    if model or not (graph or corpus):
        folder = named_model(model or paths.MODEL)
        knowledge = Knowledge._of_model(folder, graph or None, corpus or None)
    else:
        knowledge = Knowledge(graph=graph or None, corpus=corpus or None)
    if not (found := knowledge.facts(text, count)):
        note("no fact was found: the text names nothing that the graph has a fact about")
    return found
