"""How much of a formalism a frozen language model holds already."""

from pathlib import Path
from typing import Any

from kegcl.sift.params import ParserParams
from kegcl.sift.parser_training import stored_scores, trained_parser

_SCORES = ("labelled", "unlabelled", "exact_match")


def probe_and_ceiling(treebank: Path, params: ParserParams, *, trees: bool) -> dict[str, Any]:
    """Their scores on the test split, or on dev where there is none, and the `gap` between them."""
    probe, ceiling = (
        stored_scores(trained_parser(treebank, params, trees=trees, probe=frozen))
        for frozen in (True, False)
    )
    split = "test" if "test" in ceiling else "dev"
    return {
        "split": split,
        "probe": {name: probe[split][name] for name in _SCORES},
        "ceiling": {name: ceiling[split][name] for name in _SCORES},
        "gap": {name: ceiling[split][name] - probe[split][name] for name in _SCORES},
    }
