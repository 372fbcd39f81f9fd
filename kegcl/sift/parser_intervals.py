"""How far a parser's scores depend on which sentences it was scored on."""

from collections.abc import Sequence

import numpy as np

from kegcl.sift.parser_scores import parse_scores
from kegcl.sift.parses import Parse

_DRAWS = 2_000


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
