"""How much of a treebank's graphs a parser finds, and how far that depends on the sentences."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from kegcl.sift._graphs.parses import Parse
from kegcl.sift._parsing.parser import Parser

_DRAWS = 2_000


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


def resampled_scores(gold: Sequence[Parse], predicted: Sequence[Parse]) -> dict[str, np.ndarray]:
    """Each of `parse_scores` as [draws], over a bootstrap of the sentences.

    The draws depend on their number alone, so two parsers' scores on one treebank are paired.
    """
    pairs = list(zip(gold, predicted, strict=True))
    alone = [parse_scores([one], [other]) for one, other in pairs]
    # The F1 of many sentences is the mean of their own, weighted by the arcs of both sides.
    arcs = np.array([sum(len(each.arcs) + len(each.tops) for each in pair) for pair in pairs])
    count = len(pairs)
    uses = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
    scores = {}
    for name in alone[0]:
        weights = uses if name == "exact_match" else uses * arcs
        scores[name] = weights @ [each[name] for each in alone] / weights.sum(axis=1).clip(min=1)
    return scores


def interval(draws: np.ndarray) -> dict[str, float]:
    """The `low` and `high` end of the middle 95%."""
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return {"low": low, "high": high}
