"""Labelling new texts with a stored model."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from kegcl._io.last_good import usable_model
from kegcl._runtime.hardware import Device
from kegcl.errors import KegclError
from kegcl.sift import paths
from kegcl.sift._data.fields import typed_example
from kegcl.sift._data.tasks import Example
from kegcl.sift._modeling.labeler import Labeler
from kegcl.sift._modeling.predictions import prediction_rows
from kegcl.sift._parsing.graph_source import GraphSource


class Label(NamedTuple):
    """What a SIFT model says of a text or a pair."""

    #: A class, or for regression a number.
    prediction: str | float
    #: None for regression.
    probability: float | None


class TrainedModel:
    """A stored SIFT model that labels new texts. `kegcl.sift.load` makes one."""

    def __init__(
        self,
        folder: str | PathLike[str],
        *,
        parses: str | PathLike[str] | None = None,
        device: Device = None,
    ) -> None:
        folder = usable_model(Path(folder).expanduser(), "sift.json")
        self._labeler = Labeler.load(folder, device=device)
        params, files = self._labeler.header.params, Path(parses) if parses else None
        if params.predicts_from_graphs and params.parsing.by == "files" and not files:
            raise KegclError("this model was trained on parsed files; give these texts' parses too")
        self._graphs = GraphSource(
            params.parsing, parser=folder / paths.OWN_PARSER, files=files, device=device
        )

    def label(self, *texts: str) -> Label:
        """One text, or a pair."""
        return _label(self._rows([typed_example(texts)])[0])

    def label_many(self, examples: Iterable[str | Sequence[str]]) -> list[Label]:
        """Texts or pairs, computed in batches."""
        if isinstance(examples, str):
            raise KegclError("label_many takes a list; for one text, use label")
        typed = [
            typed_example([each] if isinstance(each, str) else each, f"example {at}")
            for at, each in enumerate(examples)
        ]
        return list(map(_label, self._rows(typed)))

    def _rows(self, examples: Sequence[Example]) -> list[dict[str, Any]]:
        """As the `evaluate` stage writes them."""
        labeler, header = self._labeler, self._labeler.header
        for each in examples:
            if len(each.texts) != header.text_count:
                wanted = ("one text", "a pair of texts")[header.text_count - 1]
                raise KegclError(f"{each.place}: this model labels {wanted}, got {len(each.texts)}")
        if not examples:
            return []
        graphs = self._graphs.parse(examples) if header.params.predicts_from_graphs else {}
        return prediction_rows(header, examples, labeler.outputs(labeler.data(examples, graphs)))


def load(
    folder: str | PathLike[str] = "data/sift/model",
    *,
    parses: str | PathLike[str] | None = None,
    device: Device = None,
) -> TrainedModel:
    """A trained SIFT model, on `device` or else on a GPU where there is one.

    `parses` is a file or a folder to take the graphs from, in place of the model's own parser.
    """
    return TrainedModel(folder, parses=parses, device=device)


def _label(row: dict[str, Any]) -> Label:
    is_number = row["probability"] is None
    return Label(float(row["prediction"]) if is_number else row["prediction"], row["probability"])
