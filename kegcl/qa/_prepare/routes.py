"""With `retrieve.routes`: the routes from a question's topics to each choice, and their text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from kegcl.knowledge.terms import bare_name, relation_text, term_text
from kegcl.qa._data.contexts import StatedFact
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._prepare.topics import for_routes, named

_CHOICE, _BETWEEN = "this", "xy"


class Route(NamedTuple):
    """Positions among one subgraph's nodes and edges, in order from the question's end."""

    nodes: tuple[int, ...]
    edges: tuple[int, ...]


def best_routes(
    findings: Findings, at: int, *, hops: int, count: int, detours: bool = True
) -> list[list[Route]]:
    """For each choice of question `at`, up to `count` that differ in their topic or relations.

    The shortest come first, then those from the longest mention, and then those past no hub.
    A detour is a route that is longer than another from the same topic.
    A choice with routes of its own gets none to its other forms, as "sports" might to "sport".
    """
    graph, question = findings.graph, findings.questions[at]
    grounding = for_routes(graph, question.text, findings.groundings[at])
    asked, found = [*dict.fromkeys(each.concept for each in grounding.question)], []
    choices = zip(question.choices, grounding.choices, strict=True)
    for pair, (text, mentions) in enumerate(choices, findings._first_pair[at]):
        own = {each.concept for each in mentions}
        exact = own & named(graph, [text]) if len(own) > 1 else own
        routes = _routes_to(exact, asked, findings, pair, hops=hops, detours=detours)
        if not routes and exact != own:
            routes = _routes_to(own, asked, findings, pair, hops=hops, detours=detours)
        found.append(routes[:count])
    return found


def _routes_to(
    ends: set[int], topics: list[int], findings: Findings, pair: int, *, hops: int, detours: bool
) -> list[Route]:
    subgraphs = cast(Subgraphs, findings.subgraphs)
    concepts = subgraphs.concept[pair].tolist()
    degree, ways = findings.graph.degree[concepts].tolist(), _ways(subgraphs, pair)
    kinds: dict[tuple[int, tuple[int, ...]], tuple[tuple[int, ...], Route]] = {}
    for rank, topic in enumerate(topics):
        start = [Route((concepts.index(topic),), ())] if topic in concepts else []
        longest = hops
        for route, steps in _longer([(each, ()) for each in start], ways, hops):
            if len(steps) > longest:
                break
            if concepts[route.nodes[-1]] in ends:
                longest = hops if detours else len(steps)
                order = (len(steps), rank, sum(degree[node] for node in route.nodes[1:-1]), *steps)
                kinds[rank, steps] = min(kinds.get((rank, steps), (order, route)), (order, route))
    return [route for _, route in sorted(kinds.values())]


def stated_routes(
    findings: Findings, *, hops: int, count: int, detours: bool
) -> list[list[StatedFact]]:
    """For each pair, its routes' facts: "memory starring x", and then "this starring x".

    Only the topic is named, so that a model learns to read routes and not to recall things.
    """
    graph, subgraphs = findings.graph, cast(Subgraphs, findings.subgraphs)
    stated: list[list[StatedFact]] = []
    merges = [(relation_text(name), merge.swaps_ends) for name, merge in graph.merges.items()]
    for at in range(len(findings.questions)):
        for routes in best_routes(findings, at, hops=hops, count=count, detours=detours):
            concepts, head, tail, relation = (
                each[len(stated)]
                for each in (subgraphs.concept, subgraphs.head, subgraphs.tail, subgraphs.relation)
            )
            sources = graph.source_relation[
                graph.find_edges(concepts[head], concepts[tail], relation)
            ]
            facts = []
            for route in routes:
                topic = term_text(bare_name(graph.concepts[concepts[route.nodes[0]]]))
                names = [topic, *_BETWEEN[: len(route.edges) - 1], _CHOICE]
                for step, edge in enumerate(route.edges):
                    words, swaps_ends = merges[sources[edge]]
                    is_forward = (head[edge] == route.nodes[step]) != swaps_ends
                    start, end = names[step : step + 2][:: 1 if is_forward else -1]
                    facts.append(StatedFact(edge, f"{start} {words} {end}"))
            stated.append(facts)
    return stated


_Ways = dict[int, list[tuple[int, int, int]]]
_Partial = tuple[Route, tuple[int, ...]]


def _ways(subgraphs: Subgraphs, pair: int) -> _Ways:
    """From each node: the next node, the edge, and its relation with its direction."""
    ways = defaultdict(list)
    edges = np.column_stack([subgraphs.head[pair], subgraphs.tail[pair], subgraphs.relation[pair]])
    for edge, (head, tail, relation) in enumerate(edges.tolist()):
        ways[head].append((tail, edge, 2 * relation))
        if head != tail:
            ways[tail].append((head, edge, 2 * relation + 1))
    return ways


def _longer(partials: list[_Partial], ways: _Ways, hops: int) -> Iterator[_Partial]:
    """Shorter ones first. One may end where it began, but passes no node or edge twice."""
    for _ in range(hops):
        partials = [
            (Route((*route.nodes, node), (*route.edges, edge)), (*steps, step))
            for route, steps in partials
            if route.nodes[-1] not in route.nodes[:-1]
            for node, edge, step in ways.get(route.nodes[-1], [])
            if edge not in route.edges and node not in route.nodes[1:]
        ]
        yield from partials
