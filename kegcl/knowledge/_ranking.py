"""The facts of a graph that bear most on a text, with no training."""

from collections.abc import Callable, Sequence

import numpy as np

from kegcl.knowledge.graph import Fact, KnowledgeGraph, Mention, outermost
from kegcl.knowledge.terms import bare_name, relation_text

# Every candidate is embedded, which is nearly all of the time.
_NEAR, _FURTHER, _FOLLOWED = 150, 100, 8
_RELATION_WEIGHT, _SECOND_HOP_COST = 0.5, 0.02


def fact_text(fact: Fact) -> str:
    return f"{bare_name(fact.head)} {relation_text(fact.relation)} {bare_name(fact.tail)}".strip()


def ranked_facts(
    graph: KnowledgeGraph,
    text: str,
    mentions: Sequence[Mention],
    embed: Callable[..., np.ndarray],
    count: int,
) -> list[tuple[Fact, float]]:
    """Up to `count`, best first. `embed` is a sentence encoder's `encode`.

    A fact about a mentioned concept scores its cosine with the text. It loses half of what its
    relation, beside the best one, is less like the text without that mention. A fact one step
    further scores the cosine of both together, and less than the first, which so comes before it.
    """
    rest = {each.concept: text[: each.start] + text[each.end :] for each in outermost(mentions)}
    seeds = np.array(sorted(rest), np.int64)
    if not len(near := _varied(graph, seeds, max(_NEAR, count))):
        return []
    facts, ends = (
        graph.facts(near),
        zip(graph.head[near].tolist(), graph.tail[near].tolist(), strict=True),
    )
    asked = embed([text, *(rest.get(head, rest.get(tail)) for head, tail in ends)], query=True)
    fit = (embed([relation_text(each.relation) for each in facts]) * asked[1:]).sum(axis=1)
    scores = embed(texts := list(map(fact_text, facts))) @ asked[0] - _RELATION_WEIGHT * (
        fit.max() - fit
    )
    leads: dict[int, int] = {}
    for at in np.argsort(-scores, kind="stable")[:_FOLLOWED].tolist():
        for end in {int(graph.head[near[at]]), int(graph.tail[near[at]])} - {*seeds.tolist()}:
            leads.setdefault(end, at)
    further = _varied(graph, np.array([*leads], np.int64), max(_FURTHER, count), without=near)
    ends = zip(graph.head[further].tolist(), graph.tail[further].tolist(), strict=True)
    first = [leads[head if head in leads else tail] for head, tail in ends]
    second = zip(first, graph.facts(further), strict=True)
    together = embed([f"{texts[at]}. {fact_text(fact)}" for at, fact in second]) @ asked[0]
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
