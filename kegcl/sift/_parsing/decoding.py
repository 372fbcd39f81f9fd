"""The best tree under given scores of arcs."""

import numpy as np


def best_tree(scores: np.ndarray) -> np.ndarray:
    """Each node's head, with exactly one child of the root, which is node 0 and its own head.

    `scores` is [dependent, head].
    """
    scores = scores.astype(np.float64)
    penalty = len(scores) * (np.ptp(scores) + 1)
    np.fill_diagonal(scores, -np.inf)
    scores[0], scores[0, 0] = -np.inf, 0
    heads = scores.argmax(axis=1)
    if np.count_nonzero(heads[1:] == 0) == 1 and _cycle(heads) is None:
        return heads
    scores[1:, 0] -= penalty  # so high that a second child of the root never pays
    return _chu_liu_edmonds(scores)


def _chu_liu_edmonds(scores: np.ndarray) -> np.ndarray:
    heads = scores.argmax(axis=1)
    if (cycle := _cycle(heads)) is None:
        return heads
    # The cycle becomes one node, the last. An arc into it replaces one of its own.
    rest = np.setdiff1d(np.arange(len(scores)), cycle)
    entering = scores[np.ix_(cycle, rest)] - scores[cycle, heads[cycle], None]
    leaving = scores[np.ix_(rest, cycle)]
    smaller = np.full((len(rest) + 1,) * 2, -np.inf)
    smaller[:-1, :-1] = scores[np.ix_(rest, rest)]
    smaller[-1, :-1], smaller[:-1, -1] = entering.max(axis=0), leaving.max(axis=1)
    found = _chu_liu_edmonds(smaller)
    outside, entry = found[:-1], found[-1]
    from_cycle = cycle[leaving.argmax(axis=1)]
    heads[rest] = np.where(outside == len(rest), from_cycle, rest[outside % len(rest)])
    heads[cycle[entering[:, entry].argmax()]] = rest[entry]
    return heads


def _cycle(heads: np.ndarray) -> np.ndarray | None:
    ancestor = heads
    for _ in range(len(heads).bit_length()):  # by doubling, to the root or onto a cycle
        ancestor = ancestor[ancestor]
    if not ancestor.any():
        return None
    cycle = [ancestor.max()]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])
    return np.array(cycle)
