"""What preprocessing found for a question, in words instead of numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kegcl.knowledge.graph import Fact, KnowledgeGraph
from kegcl.knowledge.mentions import Mention
from kegcl.knowledge.terms import term_text
from kegcl.qa.descriptions import Definition, Description
from kegcl.qa.groundings import Grounding
from kegcl.qa.questions import Question
from kegcl.qa.subgraphs import NodeType, Subgraphs
from kegcl.ragged import offsets_from_lengths

_TYPE_NAMES = [each.name.lower() for each in NodeType]


@dataclass(frozen=True)
class Span:
    """Characters `start` to `end` of a text, and the graph's concepts that they name."""

    text: str
    start: int
    end: int
    concepts: list[str]


@dataclass(frozen=True)
class Node:
    concept: str
    #: "answer", "question" or "bridge".
    type: str


@dataclass(frozen=True)
class ChoiceEvidence:
    label: str
    text: str
    spans: list[Span]
    definition: Definition | None
    #: The subgraph's concepts, by type and then by relevance.
    nodes: list[Node]
    #: Its edges, as the source stated them.
    facts: list[Fact]


@dataclass(frozen=True)
class Evidence:
    """A question's grounded spans and definitions, and each choice's subgraph."""

    text: str
    spans: list[Span]
    #: That of the question's key concept.
    definition: Definition | None
    choices: list[ChoiceEvidence]


@dataclass(frozen=True)
class Findings:
    """Preprocessing's results for a list of questions."""

    graph: KnowledgeGraph
    questions: Sequence[Question]
    groundings: Sequence[Grounding]
    descriptions: Sequence[Description]
    subgraphs: Subgraphs | None

    def evidence(self, at: int) -> Evidence:
        question, grounding = self.questions[at], self.groundings[at]
        description = self.descriptions[at]
        choices = [
            ChoiceEvidence(
                question.labels[choice],
                text,
                self._spans(text, grounding.choices[choice]),
                description.choices[choice],
                *self._subgraph(self._first_pair[at] + choice),
            )
            for choice, text in enumerate(question.choices)
        ]
        spans = self._spans(question.text, grounding.question)
        return Evidence(question.text, spans, description.question, choices)

    @cached_property
    def _first_pair(self) -> np.ndarray:
        return offsets_from_lengths([len(question.choices) for question in self.questions])

    def _spans(self, text: str, mentions: list[Mention]) -> list[Span]:
        named = defaultdict(list)
        for concept, start, end in mentions:
            named[start, end].append(term_text(self.graph.concepts[concept]))
        return [Span(text[start:end], start, end, each) for (start, end), each in named.items()]

    def _subgraph(self, pair: int) -> tuple[list[Node], list[Fact]]:
        if (subgraphs := self.subgraphs) is None:
            return [], []
        concepts = subgraphs.concept[pair]
        nodes = [
            Node(term_text(self.graph.concepts[concept]), _TYPE_NAMES[kind])
            for concept, kind in zip(concepts, subgraphs.node_type[pair], strict=True)
        ]
        head, tail = concepts[subgraphs.head[pair]], concepts[subgraphs.tail[pair]]
        return nodes, self.graph.facts(self.graph.find_edges(head, tail, subgraphs.relation[pair]))
