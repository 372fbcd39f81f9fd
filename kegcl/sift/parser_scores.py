"""How much of a treebank's graphs a parser finds."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from kegcl.sift.parser import Parser
from kegcl.sift.parses import Parse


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
