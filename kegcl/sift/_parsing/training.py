"""Training a parser or a probe on a treebank, and scoring it."""

import json
from pathlib import Path
from typing import Any

import torch

from kegcl._io.files import write_json
from kegcl._runtime.source_files import module_files
from kegcl.errors import InputError
from kegcl.sift._graphs.parse_files import parse_files, read_treebank
from kegcl.sift._graphs.parses import Parse
from kegcl.sift._headers import ParserHeader
from kegcl.sift._parsing.parser import Parser
from kegcl.sift._parsing.scores import parse_scores, score_parser
from kegcl.sift._parsing.tokenization import Tokenization
from kegcl.sift.params import ParserParams
from kegcl.text._pretrained import load_encoder, load_tokenizer, local_folder, token_limit
from kegcl.training.checkpoints import Checkpoints, run_identity
from kegcl.training.finished import FinishedRuns
from kegcl.training.loop import fit

_PARAMETER, _SCORES = "parser.lm.name", "scores.json"


def trained_parser(
    treebank: Path, params: ParserParams, *, trees: bool, probe: bool = False
) -> Path:
    """The folder of a parser in the cache, trained only if no run has finished this one."""

    def fill(folder: Path, checkpoints: Checkpoints) -> None:
        splits = read_treebank(treebank, trees=trees)
        if not any(each.arcs for each in splits["train"]):
            raise InputError(treebank, "its training sentences have no arcs")
        parser = train_parser(splits, params, trees=trees, probe=probe, checkpoints=checkpoints)
        parser.save(folder)
        scores = {
            name: score_parser(parser, each) for name, each in splits.items() if name != "train"
        }
        write_json(folder / _SCORES, scores)

    files = parse_files(treebank) if treebank.is_dir() else []
    data = run_identity([path.name for path in files], [*files, *local_folder(params.lm.name)], {})
    finished = FinishedRuns(module_files(__name__))
    return finished.folder([data, params.model_dump(), trees, probe], fill)


def stored_scores(folder: Path) -> dict[str, Any]:
    """Those of `trained_parser`'s folder, by split."""
    return json.loads((folder / _SCORES).read_bytes())


def train_parser(
    splits: dict[str, list[Parse]],
    params: ParserParams,
    *,
    trees: bool,
    probe: bool = False,
    checkpoints: Checkpoints | None = None,
) -> Parser:
    """That of the epoch with the best labelled score on dev."""
    header = ParserHeader(
        params=params,
        trees=trees,
        probe=probe,
        labels=sorted({arc.label for each in splits["train"] for arc in each.arcs}),
        tokenization=Tokenization.learn(each.words for each in splits["train"]),
        token_limit=token_limit(params.lm.name, parameter=_PARAMETER),
    )
    torch.manual_seed(params.seed)
    lm = load_encoder(params.lm.name, parameter=_PARAMETER, dropout=params.lm.dropout)
    parser = Parser(header, lm, load_tokenizer(params.lm.name, parameter=_PARAMETER))

    def validate() -> dict[str, float]:
        scores = parse_scores(splits["dev"], parser.parse_words(splits["dev"]))
        # The loop breaks ties by "loss", and a second pass for the real one would cost as much.
        return scores | {"loss": 1 - scores["unlabelled"]}

    model = parser.model
    fit(
        model,
        parser.sentences(splits["train"]),
        learning_rates=[
            (part, params.lm.learning_rate if part is model.text else params.learning_rate)
            for part in model.children()
        ],
        validate=validate,
        monitor="labelled",
        params=params.train,
        seed=params.seed,
        checkpoints=checkpoints,
    )
    return parser
