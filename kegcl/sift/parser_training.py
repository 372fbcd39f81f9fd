"""Training a parser or a probe on a treebank, and scoring it."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from kegcl._project.imports import source_files
from kegcl.artifacts import write_json
from kegcl.errors import InputError
from kegcl.pretrained import load_encoder, load_tokenizer, token_limit
from kegcl.sift.headers import ParserHeader
from kegcl.sift.params import ParserParams
from kegcl.sift.parse_files import parse_files, read_treebank
from kegcl.sift.parser import Parser
from kegcl.sift.parses import Parse
from kegcl.sift.tokenization import Tokenization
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
    data = run_identity([path.name for path in files], files, {})
    finished = FinishedRuns(source_files("kegcl/sift/parser_training.py", Path()).values())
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


def score_parser(parser: Parser, gold: Sequence[Parse]) -> dict[str, float]:
    """Given the words, and also from the text alone."""
    from_text = parse_scores(gold, parser.parse([each.text for each in gold]))["labelled"]
    return parse_scores(gold, parser.parse_words(gold)) | {"labelled_from_text": from_text}


def parse_scores(gold: Sequence[Parse], predicted: Sequence[Parse]) -> dict[str, float]:
    """F1 over arcs, a top being an arc from the root, and the share of whole graphs that match.

    Arcs are matched by their ends' characters. On trees with the same words, F1 is attachment.
    """
    scores = {}
    for name, labelled in (("unlabelled", False), ("labelled", True)):
        pairs = [
            (_arcs(one, labelled), _arcs(other, labelled))
            for one, other in zip(gold, predicted, strict=True)
        ]
        shared = sum((one & other).total() for one, other in pairs)
        scores[name] = 2 * shared / max(1, sum(one.total() + other.total() for one, other in pairs))
    return scores | {"exact_match": fmean(one == other for one, other in pairs)}


def _arcs(parse: Parse, labelled: bool) -> Counter[tuple[Any, ...]]:
    span = parse.spans
    arcs = Counter[tuple[Any, ...]]((span[top],) for top in parse.tops)
    arcs.update((span[head], span[at], labelled and label) for head, at, label in parse.arcs)
    return arcs
