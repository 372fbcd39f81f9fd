"""The facts of each choice that the language model reads as text."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from kegcl._io.ragged import Ragged
from kegcl.knowledge.graph import Fact, KnowledgeGraph, Mention
from kegcl.knowledge.terms import bare_name, normalize_term, relation_text, term_text
from kegcl.qa._data.contexts import StatedFact
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.groundings import main_concepts
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._prepare.routes import stated_routes

_PAIRS_A_CHUNK = 4096


class _Link(NamedTuple):
    """An edge between a concept of the question and one that stands for the choice."""

    edge: int
    asked: int
    #: The relation, and whether the question's concept is its head.
    way: tuple[int, bool]
    relevance: float
    fact: Fact


def best_facts(
    findings: Findings, count: int, routes: int = 0, *, detours: bool = True
) -> list[list[StatedFact]] | None:
    """For each pair, up to `count` edges that join the question to the choice, best first.

    A fact is better when more choices are linked to its concept of the question in the same way,
    then in any way, and then when that concept is more like the question. No answer is read.
    With `routes`, they are the edges of up to `count` routes of at most that length.
    """
    if not count or findings.subgraphs is None:
        return None
    if routes:
        return stated_routes(findings, hops=routes, count=count, detours=detours)
    stated, unread = [], _links(findings, findings.subgraphs)
    for question, grounding in zip(findings.questions, findings.groundings, strict=True):
        links = [*islice(unread, len(question.choices))]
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


def _links(findings: Findings, subgraphs: Subgraphs) -> Iterator[list[_Link]]:
    """Those of each pair in turn."""
    choices = [main_concepts(one) for each in findings.groundings for one in each.choices]
    for start in range(0, len(choices), _PAIRS_A_CHUNK):
        own = Ragged.from_rows(choices[start : start + _PAIRS_A_CHUNK])
        part = subgraphs.take(start + np.arange(len(own)))
        nodes, pair = part.concept, part.head.row_of_value
        size = np.int64(len(findings.graph.concepts))
        is_choice = np.isin(
            nodes.row_of_value * size + nodes.values, own.row_of_value * size + own.values
        )
        is_asked = part.node_type.values == NodeType.QUESTION
        head, tail = (end.values + nodes.offsets[pair] for end in (part.head, part.tail))
        edges = np.flatnonzero(is_asked[head] & is_choice[tail] | is_asked[tail] & is_choice[head])
        head, tail, relation, pair = (at[edges] for at in (head, tail, part.relation.values, pair))
        asked = np.where(is_asked[head], head, tail)
        found = findings.graph.find_edges(nodes.values[head], nodes.values[tail], relation)
        links = map(
            _Link,
            (edges - part.head.offsets[pair]).tolist(),
            nodes.values[asked].tolist(),
            zip(relation.tolist(), is_asked[head].tolist(), strict=True),
            part.question_similarity.values[asked].tolist(),
            findings.graph.facts(found),
        )
        for count in np.bincount(pair, minlength=len(own)).tolist():
            yield [*islice(links, count)]


def _names_of_whole(graph: KnowledgeGraph, choice: str, mentions: list[Mention]) -> set[str]:
    whole = normalize_term(choice.rstrip("."))
    return {
        term_text(graph.concepts[each.concept])
        for each in mentions
        if normalize_term(choice[each.start : each.end]) == whole
    }


def _text(fact: Fact, itself: set[str]) -> str:
    """Without an end that only repeats the choice: "bank" gets "revolving door at location"."""
    head, tail = ("" if end in itself else bare_name(end) for end in (fact.head, fact.tail))
    return f"{head} {relation_text(fact.relation)} {tail}".strip()
