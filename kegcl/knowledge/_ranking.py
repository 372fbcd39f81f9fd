"""The facts of a graph that bear most on a text, with no training."""

from collections.abc import Callable, Sequence

import numpy as np

from kegcl.knowledge.graph import Fact, KnowledgeGraph
from kegcl.knowledge.terms import bare_name, relation_text

# Every candidate is embedded, which is nearly all of the time.
_NEAR, _FURTHER, _FOLLOWED = 150, 100, 8
_SECOND_HOP_COST = 0.02


def fact_text(fact: Fact) -> str:
    return f"{bare_name(fact.head)} {relation_text(fact.relation)} {bare_name(fact.tail)}".strip()


def ranked_facts(
    graph: KnowledgeGraph,
    mentioned: Sequence[int],
    similarities: Callable[[list[str]], np.ndarray],
    count: int,
) -> list[tuple[Fact, float]]:
    """Up to `count`, best first. `similarities` compares some texts with the one in question.

    A fact about a mentioned concept scores its own similarity. One a step further scores that of
    both facts together, and never more than the first, which so always comes before it.
    """
    seeds = np.unique(np.array(mentioned, np.int64))
    near = _varied(graph, seeds, max(_NEAR, count))
    texts = list(map(fact_text, graph.facts(near)))
    scores = similarities(texts)
    leads: dict[int, int] = {}
    for at in np.argsort(-scores, kind="stable")[:_FOLLOWED].tolist():
        for end in {int(graph.head[near[at]]), int(graph.tail[near[at]])} - {*seeds.tolist()}:
            leads.setdefault(end, at)
    further = _varied(graph, np.array([*leads], np.int64), max(_FURTHER, count), without=near)
    ends = zip(graph.head[further].tolist(), graph.tail[further].tolist(), strict=True)
    first = [leads[head if head in leads else tail] for head, tail in ends]
    second = zip(first, graph.facts(further), strict=True)
    together = similarities([f"{texts[at]}. {fact_text(fact)}" for at, fact in second])
    scores = np.concatenate([scores, np.minimum(together, scores[first]) - _SECOND_HOP_COST])
    best = np.argsort(-scores, kind="stable")[:count]
    facts = graph.facts(np.concatenate([near, further])[best])
    return list(zip(facts, scores[best].tolist(), strict=True))


def _varied(
    graph: KnowledgeGraph, seeds: np.ndarray, most: int, *, without: np.ndarray | None = None
) -> np.ndarray:
    """Edges at the seeds. Those between two come first; then each seed's relations take turns."""
    is_seed = np.zeros(len(graph.concepts), bool)
    is_seed[seeds] = True
    edges = np.flatnonzero(is_seed[graph.head] | is_seed[graph.tail])
    edges = edges if without is None else np.setdiff1d(edges, without, assume_unique=True)
    edges = edges[np.argsort(-graph.weight[edges], kind="stable")]
    starts, ends = is_seed[graph.head[edges]], is_seed[graph.tail[edges]]
    seed = np.where(starts, graph.head[edges], graph.tail[edges]).astype(np.int64)
    group = (seed << 16 | graph.source_relation[edges]) << 1 | starts
    order = np.argsort(group, kind="stable")
    turn = np.empty(len(edges), np.int64)
    turn[order] = np.arange(len(edges)) - np.searchsorted(group[order], group[order])
    return edges[np.lexsort((graph.degree[seed], turn, ~(starts & ends)))[:most]]
