"""The standard controls: a model's runs, and its runs with one part taken away."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from kegcl import paths
from kegcl._io.files import write_json
from kegcl._runtime.messages import note
from kegcl._runtime.source_files import module_files
from kegcl.errors import KegclError
from kegcl.params import _NO_CORPUS, ModelParams, Params
from kegcl.qa import steps
from kegcl.qa._api.prepared import PREPARATION_KEYS, Prepared, changed, differences, prepare
from kegcl.qa._api.question_sets import read_questions
from kegcl.qa._modeling.own_encoders import encoder_source
from kegcl.qa._modeling.stored_examples import INPUTS, reads_subgraphs
from kegcl.training.checkpoints import run_identity
from kegcl.training.finished import FinishedRuns

WHOLE = "whole"


class Control(NamedTuple):
    part: str
    #: What takes the part away.
    changes: dict[str, Any]
    #: Whether a model has the part, and can do without it.
    applies: Callable[[Params], object]


def _has_network(params: Params) -> bool:
    return params.graph.encoder not in ("none", "edge_count")


def _has_open_questions(params: Params) -> bool:
    """Without edges, such a question would have no candidates."""
    return not all(each.choices for each in read_questions(None, params).questions)


# Those that need no other preprocessing come first. `start_from` fixes the weights' shapes.
CONTROLS = {
    "contrast": Control(
        "the contrastive loss", {"lambda": 0}, lambda each: each.lambda_ and _has_network(each)
    ),
    "network": Control(
        "the graph network",
        {"graph.encoder": "none"},
        lambda each: _has_network(each) and not each.train.start_from,
    ),
    "edges": Control(
        "the graph's facts",
        {"graph.edges": False},
        lambda each: each.graph.edges and reads_subgraphs(each) and not _has_open_questions(each),
    ),
    "fact-text": Control("facts as text", {"context.facts": 0}, lambda each: each.context.facts),
    "corpus": Control(
        "the corpus",
        {"context.sentences": 0},
        lambda each: (
            each.context.sentences
            and each.sources.corpus != _NO_CORPUS
            and not each.train.start_from
        ),
    ),
    "definitions": Control(
        "definitions as text",
        {"context.max_description_tokens": 0},
        lambda each: (
            each.context.max_description_tokens
            and Path(each.sources.wiktionary).name != "empty-glossary.csv"
        ),
    ),
}


def chosen_controls(params: Params, only: Sequence[str]) -> list[str]:
    possible = [name for name, each in CONTROLS.items() if each.applies(params)]
    wanted = [each.lower() for each in only] or possible
    if not possible:
        raise KegclError("this model has no part that a control takes away")
    for name in (each for each in wanted if each not in possible):
        raise KegclError(f"--only: {name!r} is not among this model's parts: {', '.join(possible)}")
    return [name for name in possible if name in wanted]


def run_controls(
    params: Params, names: Sequence[str], *, seeds: int, folder: Path
) -> Iterator[tuple[str, Path]]:
    """The record of each run as it ends, with `WHOLE` or its control's name.

    Seeds count on from `params.seed`. One that has ended before on this input is not repeated.
    """
    finished = FinishedRuns([*module_files(__name__), *encoder_source(params.graph.encoder)])
    data = None
    for name in [WHOLE, *names]:
        own = params if name == WHOLE else changed(params, CONTROLS[name].changes)
        if data is None or differences(data.params, own, PREPARATION_KEYS):
            data = prepare(own)
        files = (
            data._folder / each
            for each in (*INPUTS, paths.GRAPH, paths.GLOSSARY, paths.CORPUS, paths.OPEN_QUESTIONS)
        )
        inputs = run_identity([], [each for each in files if each.exists()], {})
        for seed in range(params.seed, params.seed + seeds):
            note(f"Run {seed - params.seed + 1} of {seeds}: {name}")
            seeded = changed(own, {"seed": seed})
            key = [inputs, seeded.model_dump(include=set(ModelParams.model_fields))]
            record = finished.result(key, partial(_record, data, seeded))
            write_json(path := folder / f"{name}-seed{seed}.json", record)
            yield name, path


def _record(data: Prepared, params: Params) -> Any:
    shutil.rmtree(data._folder / paths.MODEL, ignore_errors=True)
    steps.train(params, data._folder)
    steps.evaluate(params, data._folder)
    return json.loads((data._folder / paths.RUN_RECORD).read_bytes())
