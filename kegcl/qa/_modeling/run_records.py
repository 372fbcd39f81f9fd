"""metrics/run.json: a run's parameters, and which questions it got right. It needs no torch."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter

from kegcl._io.files import check_format, write_json
from kegcl._io.param_files import parse_params
from kegcl.errors import InputError, first_line
from kegcl.params import ModelParams
from kegcl.qa._data.predictions import OpenPrediction, Prediction
from kegcl.qa._modeling.model_header import stored_header

_FORMAT, _VERSION = "run record", 1


class Marks(BaseModel):
    #: A checksum of the questions and their answers. Marks compare only where it is equal.
    questions: str
    #: 1 or 0 for each question, in the order of their ids.
    correct: Annotated[str, Field(pattern="^[01]+$")]
    #: The accuracy of taking the choice that is most like the question.
    untrained_similarity: float | None = None


class RunRecord(NamedTuple):
    #: The experiment, revision or file that it was read from.
    name: str
    params: ModelParams
    #: Checksums of the graph and the glossary, and the format of the model.
    sources: dict[str, str]
    splits: dict[str, Marks]


def write_run_record(
    path: Path,
    model: Path,
    splits: Mapping[str, Sequence[Prediction]],
    *,
    untrained: Mapping[str, float | None] | None = None,
) -> None:
    stored = stored_header(model)
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "params": stored.header.params.model_dump(by_alias=True),
        "sources": stored.sources() | {"format": str(stored.version)},
        "splits": {
            name: _marks(each, (untrained or {}).get(name)).model_dump(exclude_none=True)
            for name, each in splits.items()
            if each
        },
    }
    write_json(path, [content])  # DVC passes over a list, so this stays out of its metrics tables


def parse_run_record(text: bytes, name: str) -> RunRecord:
    origin = Path(name)
    try:
        stored = json.loads(text)
        (content,) = stored if isinstance(stored, list) else [{}]
        check_format(origin, content, name=_FORMAT, version=_VERSION)
        params = parse_params(ModelParams, content["params"], origin=origin)
        parts = TypeAdapter(tuple[dict[str, str], dict[str, Marks]])
        return RunRecord(
            name, params, *parts.validate_python((content["sources"], content["splits"]))
        )
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(origin, f"damaged run record ({first_line(error)})") from None


def _marks(predictions: Sequence[Prediction], untrained: float | None) -> Marks:
    ordered = sorted(predictions, key=lambda each: each.question.id)
    asked = [
        (each.question.text, each.answers)
        if isinstance(each, OpenPrediction)
        else (each.question.text, each.question.choices, each.answer)
        for each in ordered
    ]
    return Marks(
        questions=hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:12],
        correct="".join("1" if each.correct else "0" for each in ordered),
        untrained_similarity=untrained,
    )
