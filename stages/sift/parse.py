"""Give each text its graph. The cache keeps our parser's, so a change of model parses nothing."""

import shutil
from pathlib import Path

from kegcl.artifacts import make_ignored_folder
from kegcl.errors import InputError, KegclError
from kegcl.sift import paths
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.parses import Parse, save_parses
from kegcl.sift.parsing import GraphSource, cached_parses
from kegcl.sift.tasks import ANALYSED, Task
from stages import _stage


def main(params: SiftParams) -> None:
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


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
