"""What preprocessing found for a question, in words instead of numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, starmap
from pathlib import Path

import numpy as np

from kegcl import paths
from kegcl._io.ragged import offsets_from_lengths
from kegcl.errors import KegclError
from kegcl.knowledge.graph import Fact, KnowledgeGraph, Mention
from kegcl.knowledge.terms import term_text
from kegcl.qa._data.descriptions import Definition, Description, load_descriptions
from kegcl.qa._data.groundings import Grounding, load_groundings
from kegcl.qa._data.questions import Question, load_questions
from kegcl.qa._data.sentences import Sentences, load_sentences
from kegcl.qa._data.subgraphs import Subgraphs

OUT_OF_STEP = "the files in data/ are not all of one run; `dvc repro` brings them up to date"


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
class FoundSentence:
    text: str
    #: Its file and line.
    source: str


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
    #: Those of the corpus that were found for it, best first.
    sentences: list[FoundSentence] = field(default_factory=list)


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
    """Preprocessing's results for a list of questions. Each source of evidence fills its part."""

    graph: KnowledgeGraph
    questions: Sequence[Question]
    groundings: Sequence[Grounding] = ()
    descriptions: Sequence[Description] = ()
    subgraphs: Subgraphs | None = None
    sentences: Sentences | None = None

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
                self._sentences(self._first_pair[at] + choice),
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

    def _sentences(self, pair: int) -> list[FoundSentence]:
        return [*starmap(FoundSentence, self.sentences.of_pair(pair))] if self.sentences else []

    def _subgraph(self, pair: int) -> tuple[list[Node], list[Fact]]:
        if (subgraphs := self.subgraphs) is None:
            return [], []
        concepts = subgraphs.concept[pair]
        nodes = [
            Node(term_text(self.graph.concepts[concept]), subgraphs.node_types.names[kind])
            for concept, kind in zip(concepts, subgraphs.node_type[pair], strict=True)
        ]
        head, tail = concepts[subgraphs.head[pair]], concepts[subgraphs.tail[pair]]
        return nodes, self.graph.facts(self.graph.find_edges(head, tail, subgraphs.relation[pair]))


def stored_findings(project: Path, split: str | None) -> Findings:
    """Those of one split of a project's questions, or of all."""
    questions = load_questions(project / paths.QUESTIONS)
    groundings = load_groundings(project / paths.GROUNDINGS)
    descriptions = load_descriptions(project / paths.DESCRIPTIONS)
    subgraphs, graph = (
        Subgraphs.load(project / paths.SUBGRAPHS),
        KnowledgeGraph.load(project / paths.GRAPH),
    )
    ids, counts = [each.id for each in questions], np.array([len(q.choices) for q in questions])
    found = (
        [each.id for each in groundings],
        [each.id for each in descriptions],
        [*dict.fromkeys(subgraphs.ids)],
    )
    if any(each != ids for each in found) or subgraphs.relations != graph.relations:
        raise KegclError(OUT_OF_STEP)
    kept = np.array([split in (None, each.split) for each in questions])
    pairs, sentences = (
        np.flatnonzero(np.repeat(kept, counts)),
        load_sentences(project / paths.SENTENCES),
    )
    return Findings(
        graph,
        [*compress(questions, kept)],
        [*compress(groundings, kept)],
        [*compress(descriptions, kept)],
        subgraphs if kept.all() else subgraphs.take(pairs),
        sentences and sentences.take(pairs),
    )
