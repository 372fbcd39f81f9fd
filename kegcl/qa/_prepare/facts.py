"""The facts of each choice that the language model reads as text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kegcl.knowledge.graph import Fact, KnowledgeGraph, Mention
from kegcl.knowledge.terms import normalize_term, relation_text, term_text
from kegcl.qa._data.contexts import StatedFact
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._prepare.hints import main_concepts


class _Link(NamedTuple):
    """An edge between a concept of the question and one that stands for the choice."""

    edge: int
    asked: int
    #: The relation, and whether the question's concept is its head.
    way: tuple[int, bool]
    relevance: float
    fact: Fact


def best_facts(findings: Findings, count: int) -> list[list[StatedFact]] | None:
    """For each pair, up to `count` edges that join the question to the choice, best first.

    A fact is better when more choices are linked to its concept of the question in the same way,
    then in any way, and then when that concept is more like the question. No answer is read.
    """
    subgraphs, stated, pair = findings.subgraphs, [], 0
    if not count or subgraphs is None:
        return None
    for question, grounding in zip(findings.questions, findings.groundings, strict=True):
        links = [
            list(_links(findings, subgraphs, pair + at, mentions))
            for at, mentions in enumerate(grounding.choices)
        ]
        pair += len(links)
        alike = Counter(key for own in links for key in {(each.asked, each.way) for each in own})
        linked = Counter(key for own in links for key in {each.asked for each in own})
        for choice, mentions, own in zip(question.choices, grounding.choices, links, strict=True):
            own.sort(
                key=lambda each: (
                    -alike[each.asked, each.way],
                    -linked[each.asked],
                    -each.relevance,
                    -each.fact.weight,
                    each.fact,
                )
            )
            itself = _names_of_whole(findings.graph, choice, mentions)
            edges: dict[str, int] = {}
            for each in own:
                edges.setdefault(_text(each.fact, itself), each.edge)
            stated.append([StatedFact(edge, text) for text, edge in edges.items()][:count])
    return stated


def _links(
    findings: Findings, subgraphs: Subgraphs, pair: int, mentions: list[Mention]
) -> Iterator[_Link]:
    concept, head, tail = subgraphs.concept[pair], subgraphs.head[pair], subgraphs.tail[pair]
    is_asked = subgraphs.node_type[pair] == NodeType.QUESTION
    is_choice = (concept[:, None] == main_concepts(mentions)).any(axis=1)
    edges = np.flatnonzero(is_asked[head] & is_choice[tail] | is_asked[tail] & is_choice[head])
    head, tail, relation = head[edges], tail[edges], subgraphs.relation[pair][edges]
    facts = findings.graph.facts(findings.graph.find_edges(concept[head], concept[tail], relation))
    asked = np.where(is_asked[head], head, tail)
    ways = zip(relation.tolist(), is_asked[head].tolist(), strict=True)
    relevance = subgraphs.question_similarity[pair][asked].tolist()
    return map(_Link, edges.tolist(), concept[asked].tolist(), ways, relevance, facts)


def _names_of_whole(graph: KnowledgeGraph, choice: str, mentions: list[Mention]) -> set[str]:
    whole = normalize_term(choice.rstrip("."))
    return {
        term_text(graph.concepts[each.concept])
        for each in mentions
        if normalize_term(choice[each.start : each.end]) == whole
    }


def _text(fact: Fact, itself: set[str]) -> str:
    """Without an end that only repeats the choice: "bank" gets "revolving door at location"."""
    head, tail = ("" if end in itself else end for end in (fact.head, fact.tail))
    return f"{head} {relation_text(fact.relation)} {tail}".strip()
