"""Train the parser that the model needs, if any. One that the cache holds is not trained again."""

import shutil
from pathlib import Path
from typing import Any

from kegcl.artifacts import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift.params import Formalism, SiftParams, load_sift_params
from kegcl.sift.parse_files import parse_files, read_parse_file
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    shutil.rmtree(paths.PARSER, ignore_errors=True)
    make_ignored_folder(paths.PARSER)
    formalism = params.formalism if params.parsing.by == "parser" else None
    write_results("parser", _train(params, formalism) if formalism else {})


def _train(params: SiftParams, formalism: Formalism) -> dict[str, Any]:
    files = parse_files(Path(params.sources.gold_dm)) if formalism == "dm" else []
    gold = {path.name: list(read_parse_file(path, enhanced=True)) for path in files}

    # Only now, so that a run without a parser does not wait for torch.
    from kegcl.sift.parser import Parser
    from kegcl.sift.parser_scores import score_parser
    from kegcl.sift.parser_training import stored_scores, trained_parser

    treebank = Path(getattr(params.sources, formalism))
    folder = trained_parser(treebank, params.parser, trees=formalism == "syntax")
    shutil.copytree(folder, paths.PARSER, dirs_exist_ok=True)
    scores = {"formalism": formalism} | stored_scores(folder)
    if gold:
        parser = Parser.load(folder)
        scores["gold"] = {name: score_parser(parser, each) for name, each in gold.items() if each}
    return scores


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
