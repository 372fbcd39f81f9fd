"""The `parse` stage."""

import shutil
from pathlib import Path

from kegcl._io.files import make_ignored_folder
from kegcl.errors import InputError, KegclError
from kegcl.sift import paths
from kegcl.sift._data.tasks import ANALYSED, Task
from kegcl.sift._graphs.parses import Parse, save_parses
from kegcl.sift._parsing.graph_source import GraphSource, cached_parses
from kegcl.sift.params import SiftParams


def parse(params: SiftParams) -> None:
    """Give each text its graph. The cache keeps our parser's, for any later model."""
    make_ignored_folder(paths.PARSES.parent)
    task = Task.load(paths.EXAMPLES)
    if not params.formalism:
        save_parses(paths.PARSES, [])
    elif params.parsing.by == "parser":
        shutil.copyfile(cached_parses(task.examples, paths.PARSER), paths.PARSES)
    else:
        save_parses(paths.PARSES, _from_elsewhere(task, params).values())


def _from_elsewhere(task: Task, params: SiftParams) -> dict[str, Parse]:
    files = Path(params.sources.parses) if params.parsing.by == "files" else None
    source = GraphSource(params.parsing, parser=paths.PARSER, files=files)
    if not params.predicts_from_graphs:
        return source.parse(task.split("train"))
    parses = source.parse([each for each in task.examples if each.split not in ANALYSED])
    for split in ANALYSED:
        try:
            parses |= source.parse(task.split(split))
        except InputError as error:
            remedy = f"to go without that analysis, set sources.{split} to an empty folder"
            raise KegclError(f"{error}; {remedy}") from None
    return parses
