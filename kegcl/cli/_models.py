"""Opening a model for a command."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl.knowledge.glossary import SenseSource
from kegcl.params import Params, load_params
from kegcl.qa.evidence import Evidence
from kegcl.qa.model_header import read_model_header

if TYPE_CHECKING:
    from kegcl.qa.answerer import Answerer


def open_model(folder: Path) -> "Answerer":
    """The project's own model may ask Wiktionary, as its stages do. Any other stays offline."""
    read_model_header(folder)  # A wrong folder is reported before torch and spaCy load.
    own = folder.resolve() == paths.MODEL.resolve() and Path("params.yaml").is_file()
    api = wiktionary_api(load_params()) if own else None

    # Loading makes millions of lasting objects, and searching them for garbage takes seconds.
    gc.disable()
    try:
        from kegcl.qa.answerer import Answerer

        return Answerer(folder, more_senses=api)
    finally:
        gc.freeze()
        gc.enable()


def note_unused_concept(concept: str | None, evidence: Evidence) -> None:
    defined = evidence.definition.phrase if evidence.definition else ""
    if concept and defined.casefold().split() != concept.casefold().split():
        print(
            f"note: --concept {concept!r} was not used: the glossary lacks it, or "
            "describe.use_question_concept is false",
            file=sys.stderr,
        )


def wiktionary_api(params: Params) -> SenseSource | None:
    if not params.wiktionary_api.enabled:
        return None
    from kegcl.knowledge.wiktionary_api import WiktionaryApi

    return WiktionaryApi(params.wiktionary_api)
