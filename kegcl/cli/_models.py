"""Opening a model for a command."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl._io.param_files import flat
from kegcl._runtime.messages import listed, note
from kegcl.cli._newer_graph import newer_graph
from kegcl.errors import KegclError
from kegcl.knowledge.glossary import SenseSource
from kegcl.params import ModelParams, Params, load_params
from kegcl.qa._answering.named_models import named_model
from kegcl.qa._answering.results import Explanation
from kegcl.qa._data.findings import Evidence
from kegcl.qa._modeling.model_header import read_model_header

if TYPE_CHECKING:
    from kegcl.qa._answering.answerer import Answerer


def open_model(
    folder: Path,
    graph: list[Path] | None = None,
    corpus: list[Path] | None = None,
    *,
    offline: bool = False,
) -> "Answerer":
    """The project's own model may ask Wiktionary, as its stages do. Any other stays offline."""
    trained = model_params(folder)  # A wrong folder is reported before torch and spaCy load.
    own = folder.resolve() == paths.MODEL.resolve() and Path("params.yaml").is_file()
    api = None
    if own and (current := _current_params(trained)):
        api = None if offline else wiktionary_api(current)
        if not graph and (newer := newer_graph(folder, Path(current.sources.conceptnet))):
            note(
                f"{newer} is newer than this model's graph; pass it as --graph, or run `dvc repro`"
            )

    # Loading makes millions of lasting objects, and searching them for garbage takes seconds.
    gc.disable()
    try:
        from kegcl.qa._answering.answerer import Answerer

        return Answerer(folder, more_senses=api, graph=graph or None, corpus=corpus or None)
    finally:
        gc.freeze()
        gc.enable()


def model_params(folder: Path) -> ModelParams:
    return read_model_header(named_model(folder, quiet=True)).params


def _current_params(trained: ModelParams) -> Params | None:
    """The model has its own parameters, so params.yaml can neither change nor stop its answer."""
    try:
        current = load_params()
    except KegclError as error:
        note(f"the model answers as it was trained, though {error}")
        return None
    then, now = (flat(each.model_dump(by_alias=True)) for each in (trained, current))
    if changed := [key for key, value in then.items() if now.get(key) != value]:
        note(f"params.yaml has changed since this model was trained: {listed(changed)}")
    return current


def note_unused_concept(concept: str | None, evidence: Evidence) -> None:
    defined = evidence.definition.phrase if evidence.definition else ""
    if concept and defined.casefold().split() != concept.casefold().split():
        note(
            f"--concept {concept!r} was not used: the glossary lacks it, or "
            "describe.use_question_concept is false"
        )


def note_gaps(explanation: Explanation) -> None:
    if words := explanation.unknown_words:
        note(f"not in the graph: {listed(words, most=10)}")
    if not explanation.is_supported:
        note("no fact or sentence was found that supports this answer")


def wiktionary_api(params: Params) -> SenseSource | None:
    if not params.wiktionary_api.enabled:
        return None
    from kegcl.knowledge._sources.wiktionary_api import WiktionaryApi

    return WiktionaryApi(params.wiktionary_api)
