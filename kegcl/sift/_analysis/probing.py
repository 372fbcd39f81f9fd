"""How much of a formalism a frozen language model holds already."""

from pathlib import Path
from typing import Any

from kegcl.sift._graphs.parse_files import read_treebank
from kegcl.sift._parsing.parser import Parser
from kegcl.sift._parsing.scores import interval, parse_scores, resampled_scores
from kegcl.sift._parsing.training import trained_parser
from kegcl.sift.params import ParserParams

_SCORES = ("labelled", "unlabelled", "exact_match")


def probe_and_ceiling(treebank: Path, params: ParserParams, *, trees: bool) -> dict[str, Any]:
    """Their scores on the test split, or on dev where there is none.

    For each score, `gap` is the ceiling's lead, with its interval over the sentences.
    """
    folders = [
        trained_parser(treebank, params, trees=trees, probe=frozen) for frozen in (True, False)
    ]
    splits = read_treebank(treebank, trees=trees)
    gold = splits[split := "test" if "test" in splits else "dev"]
    parses = [Parser.load(folder).parse_words(gold) for folder in folders]
    probe, ceiling = (parse_scores(gold, each) for each in parses)
    probe_draws, ceiling_draws = (resampled_scores(gold, each) for each in parses)
    return {
        "split": split,
        "probe": {name: probe[name] for name in _SCORES},
        "ceiling": {name: ceiling[name] for name in _SCORES},
        "gap": {
            name: {"mean": ceiling[name] - probe[name]}
            | interval(ceiling_draws[name] - probe_draws[name])
            for name in _SCORES
        },
    }
