"""Give each text its graph. The cache keeps our parser's, so a change of model parses nothing."""

import shutil
from pathlib import Path

from kegcl.artifacts import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift.params import SiftParams, load_sift_params
from kegcl.sift.parses import save_parses
from kegcl.sift.parsing import cached_parses, parse_examples
from kegcl.sift.tasks import Task
from stages import _stage


def main(params: SiftParams) -> None:
    make_ignored_folder(paths.PARSES.parent)
    task = Task.load(paths.EXAMPLES)
    if not params.formalism:
        save_parses(paths.PARSES, [])
    elif params.parsing.by == "parser":
        shutil.copyfile(cached_parses(task.examples, paths.PARSER), paths.PARSES)
    else:
        examples = task.examples if params.predicts_from_graphs else task.split("train")
        files = Path(params.sources.parses) if params.parsing.by == "files" else None
        parses = parse_examples(examples, params.parsing, parser=paths.PARSER, files=files)
        save_parses(paths.PARSES, parses.values())


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
