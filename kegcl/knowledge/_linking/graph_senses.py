"""The definitions that came with a graph, as a glossary."""

from kegcl.knowledge.glossary import Sense
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import normalize_term


class GraphSenses:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self._graph = graph

    def listed_senses(self, headword: str) -> list[Sense]:
        """Those of the concept with that name, and then of all others that go by it."""
        graph = self._graph
        name = headword if headword in graph._numbers else normalize_term(headword)
        meant = [graph._numbers.get(name, -1), *graph._also_named.get(name, [])]
        return [Sense(headword, graph.definitions[at]) for at in meant if at in graph.definitions]
