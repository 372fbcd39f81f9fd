"""Labelling new texts with a stored model."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from kegcl.errors import KegclError
from kegcl.sift import paths
from kegcl.sift.labeler import Labeler
from kegcl.sift.parsing import parse_examples
from kegcl.sift.predictions import prediction_rows
from kegcl.sift.tasks import Example


def label_examples(
    examples: Sequence[Example],
    model: str | PathLike[str] = paths.MODEL,
    *,
    parses: Path | None = None,
) -> list[dict[str, Any]]:
    """A row for each, as the `evaluate` stage writes. `parses` are files to take graphs from."""
    labeler = Labeler.load(folder := Path(model))
    header, graphs = labeler.header, {}
    for each in examples:
        if len(each.texts) != header.text_count:
            wanted = ("one text", "a pair of texts")[header.text_count - 1]
            raise KegclError(f"{each.place}: this model labels {wanted}, got {len(each.texts)}")
    if header.params.predicts_from_graphs:
        parsing = header.params.parsing
        if parsing.by == "files" and not parses:
            raise KegclError("this model was trained on parsed files; give these texts' parses too")
        graphs = parse_examples(examples, parsing, parser=folder / paths.OWN_PARSER, files=parses)
    if not examples:
        return []
    return prediction_rows(header, examples, labeler.outputs(labeler.data(examples, graphs)))
