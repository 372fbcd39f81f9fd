"""The `train_parser` stage."""

import shutil
from pathlib import Path
from typing import Any

from kegcl._io.files import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift._graphs.parse_files import parse_files, read_parse_file
from kegcl.sift.params import Formalism, SiftParams
from kegcl.sift.steps._results import write_results


def train_parser(params: SiftParams) -> None:
    """Train the parser that the model needs, unless the cache holds it."""
    shutil.rmtree(paths.PARSER, ignore_errors=True)
    make_ignored_folder(paths.PARSER)
    formalism = params.formalism if params.parsing.by == "parser" else None
    write_results("parser", _train(params, formalism) if formalism else {})


def _train(params: SiftParams, formalism: Formalism) -> dict[str, Any]:
    files = parse_files(Path(params.sources.gold_dm)) if formalism == "dm" else []
    gold = {path.name: list(read_parse_file(path, enhanced=True)) for path in files}

    # Only now, so that a run without a parser does not wait for torch.
    from kegcl.sift._parsing.parser import Parser
    from kegcl.sift._parsing.scores import score_parser
    from kegcl.sift._parsing.training import stored_scores, trained_parser

    treebank = Path(getattr(params.sources, formalism))
    folder = trained_parser(treebank, params.parser, trees=formalism == "syntax")
    shutil.copytree(folder, paths.PARSER, dirs_exist_ok=True)
    scores = {"formalism": formalism} | stored_scores(folder)
    if gold:
        parser = Parser.load(folder)
        scores["gold"] = {name: score_parser(parser, each) for name, each in gold.items() if each}
    return scores
