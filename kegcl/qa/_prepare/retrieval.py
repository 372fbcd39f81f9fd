"""Retrieving the subgraph of each (question, choice) pair."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from kegcl._io.ragged import Ragged
from kegcl._io.spool import concatenate_columns
from kegcl._runtime.messages import progress
from kegcl.knowledge._schema import HINTS
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import SenseSource, _tagged, resolved_senses
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.retrieval import SubgraphRetriever, most_relevant, pagerank, similarities
from kegcl.knowledge.terms import bare_name, term_text
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.groundings import Grounding
from kegcl.qa._data.questions import Question
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._prepare.hints import HintFinder
from kegcl.qa._prepare.topics import for_routes
from kegcl.text._sentences import SentenceEncoder, encode_both

if TYPE_CHECKING:
    from kegcl.knowledge._edits import Edit

# Ranking takes some 50 bytes of scratch for each uncapped node, so it goes by chunks.
_QUESTIONS_A_CHUNK = 512
# Every candidate is embedded, and a question of hubs alone could name half of the graph.
_MAX_BRIDGES = 5_000
_DEFINITION_WORDS = 20


class Retrieved(NamedTuple):
    subgraphs: Subgraphs
    #: How many nodes each pair had before the cap.
    uncapped_sizes: np.ndarray


class PairRetriever:
    """Finds a pair's grounded concepts and the bridges between them, and keeps the most relevant.

    A node's relevance is its similarity to the question plus its similarity to the choice.
    Encoding the two apart reads each question once, instead of once for every choice.
    Concepts in `known`, which must come from the same encoder, are not embedded again.
    With `routes`, the bridges are only those on routes of so many edges from question to choice.
    With `definitions`, a concept's vector is followed by that of its definition in the graph or
    in `senses`, or by zeros. That plays no part in ranking.
    """

    def __init__(
        self,
        graph: KnowledgeGraph,
        encoder: SentenceEncoder,
        *,
        max_nodes: int,
        hints: bool = False,
        known: ConceptVectors | None = None,
        routes: int = 0,
        definitions: bool = False,
        senses: Sequence[SenseSource] = (),
    ) -> None:
        self._senses = senses if definitions else None
        self._known = known or ConceptVectors(
            np.empty(0, np.int32), np.empty((0, encoder.width * (1 + definitions)), np.float16)
        )
        self._is_known = np.zeros(len(graph.concepts), bool)
        self._is_known[self._known.concepts] = True
        self._graph = graph
        self._retriever = SubgraphRetriever(graph)
        self._encoder = encoder
        self._max_nodes = max_nodes
        self._gives_hints, self._routes = hints, routes

    def extend(self, findings: Findings) -> Findings:
        subgraphs, _ = self.retrieve(findings.questions, findings.groundings)
        return replace(findings, subgraphs=subgraphs)

    def with_relation_vectors(self, subgraphs: Subgraphs) -> Subgraphs:
        return replace(subgraphs, relation_vectors=self._relation_vectors)

    @cached_property
    def _relation_vectors(self) -> np.ndarray:
        words = self._graph._relation_words()
        return self._encoder.encode(words, label="Relations").astype(np.float16)

    def after_edit(self, edit: "Edit") -> Self:
        edited, graph = copy(self), edit.graph
        edited._graph, edited._retriever = graph, self._retriever._after_edit(edit)
        edited._is_known = np.pad(self._is_known, (0, len(graph.concepts) - len(self._is_known)))
        return edited

    def retrieve(self, questions: Sequence[Question], groundings: Sequence[Grounding]) -> Retrieved:
        if self._routes:
            groundings = [
                for_routes(self._graph, question.text, each)
                for question, each in zip(questions, groundings, strict=True)
            ]
        starts = range(0, len(questions), _QUESTIONS_A_CHUNK)
        chunks = [slice(start, start + _QUESTIONS_A_CHUNK) for start in starts]
        # Candidates are found twice, which is quick, so that only one chunk of them is ever held.
        occurs, uncapped_sizes = np.zeros(len(self._graph.concepts), bool), []
        for chunk in chunks:
            nodes, _ = self._candidates(groundings[chunk])
            occurs[nodes.values] = True
            uncapped_sizes.append(nodes.lengths)
        embedded, asked_vector, choice_vector = self._embed(
            np.flatnonzero(occurs).astype(np.int32), questions
        )
        # Ranking reads the rounded vectors, so that stored ones give the same subgraphs.
        vectors = embedded.vectors[:, : self._encoder.width].astype(np.float32)
        vector_row = np.cumsum(occurs) - 1
        finder = HintFinder(self._retriever, self._graph.degree, vectors, vector_row)

        def subgraphs_of(chunk: slice) -> dict[str, Ragged]:
            nodes, node_type = self._candidates(groundings[chunk])
            rows = nodes.with_values(vector_row[nodes.values])
            pairs = [(each.text, choice) for each in questions[chunk] for choice in each.choices]
            to_question, to_choice = (
                similarities(vectors, rows, np.stack([vector[text] for text in texts]))
                for vector, texts in zip(
                    (asked_vector, choice_vector), zip(*pairs, strict=True), strict=True
                )
            )
            columns = self._cap_and_connect(nodes, node_type, to_question, to_choice)
            if not self._gives_hints:
                return columns | {"hints": Ragged.from_rows([[]] * len(nodes), np.float32)}
            asked = np.stack([asked_vector[each.text] for each in questions[chunk]])
            return columns | {"hints": finder.hints(groundings[chunk], asked, nodes, columns)}

        shown = progress(chunks, label="Subgraphs", unit="chunks")
        columns: dict[str, Any] = concatenate_columns(map(subgraphs_of, shown))
        subgraphs = Subgraphs(
            ids=[question.id for question in questions for _ in question.choices],
            relations=self._graph.relations,
            vectors=embedded,
            pair_similarity=np.array(
                [
                    asked_vector[each.text] @ choice_vector[text]
                    for each in questions
                    for text in each.choices
                ],
                np.float32,
            ),
            hint_names=HINTS * self._gives_hints,
            **columns,
        )
        return Retrieved(subgraphs, np.concatenate(uncapped_sizes))

    def _embed(
        self, concepts: np.ndarray, questions: Sequence[Question]
    ) -> tuple[ConceptVectors, dict[str, np.ndarray], dict[str, np.ndarray]]:
        """The concepts' vectors, and those of the questions and choices by their text."""
        known = self._is_known[concepts]
        names = [term_text(bare_name(self._graph.concepts[at])) for at in concepts[~known]]
        choices = list({text for each in questions for text in each.choices})
        stems = list({each.text for each in questions})
        # One call, because most choices are also the name of a concept.
        new, asked = encode_both(self._encoder, names + choices, stems)
        vectors = np.empty((len(concepts), self._known.width), np.float16)
        vectors[known] = self._known.of(concepts[known])
        vectors[~known] = np.hstack([new[: len(names)], *self._defined(concepts[~known], names)])
        return (
            ConceptVectors(concepts, vectors),
            dict(zip(stems, asked.copy(), strict=True)),
            dict(zip(choices, new[len(names) :].copy(), strict=True)),
        )

    def _defined(self, concepts: np.ndarray, names: list[str]) -> list[np.ndarray]:
        if self._senses is None:
            return []
        glosses = [
            self._graph.definitions.get(concept) or _usual_gloss(name, self._senses)
            for concept, name in zip(concepts.tolist(), names, strict=True)
        ]
        texts = [" ".join(each.split()[:_DEFINITION_WORDS]) for each in glosses]
        vectors = self._encoder.encode(texts, label="Definitions")
        return [vectors * np.array([bool(each) for each in texts], bool)[:, None]]

    def _cap_and_connect(
        self, nodes: Ragged, node_type: np.ndarray, to_question: np.ndarray, to_choice: np.ndarray
    ) -> dict[str, Ragged]:
        kept = most_relevant(
            nodes, tier=node_type, relevance=to_question + to_choice, limit=self._max_nodes
        )
        for_nodes = {
            "concept": nodes.values,
            "node_type": node_type,
            "question_similarity": to_question,
            "choice_similarity": to_choice,
        }
        columns = {name: kept.with_values(each[kept.values]) for name, each in for_nodes.items()}
        edges = self._retriever.edges(columns["concept"])
        columns["pagerank"] = kept.with_values(pagerank(columns["concept"], edges))
        return columns | edges._asdict()

    def _candidates(self, groundings: Sequence[Grounding]) -> tuple[Ragged, np.ndarray]:
        """Each pair's nodes before the cap, and their types."""
        pairs = [
            each.concepts(choice) for each in groundings for choice in range(len(each.choices))
        ]
        seeds = Ragged.from_rows([va + vq for va, vq in pairs])
        if self._routes:
            between = (found for each in groundings for found in self._between(each))
            nodes = Ragged.from_rows(
                [va + vq + own for (va, vq), own in zip(pairs, between, strict=True)]
            )
        else:
            nodes = self._retriever.nodes(seeds, max_bridges=max(_MAX_BRIDGES, self._max_nodes))
        grounded = np.array([(len(va), len(vq)) for va, vq in pairs], np.int64).reshape(-1, 2)
        counts = np.column_stack([grounded, nodes.lengths - grounded.sum(axis=1)])
        types = np.array([NodeType.ANSWER, NodeType.QUESTION, NodeType.BRIDGE], np.int8)
        return nodes, np.repeat(np.tile(types, len(pairs)), counts.ravel())

    def _between(self, grounding: Grounding) -> Iterator[list[int]]:
        asked = sorted({each.concept for each in grounding.question})
        targets = [sorted({each.concept for each in own}) for own in grounding.choices]
        return self._retriever._on_routes(asked, targets, self._routes)


def _usual_gloss(name: str, sources: Sequence[SenseSource]) -> str:
    """The first sense with no label such as obsolete, since a concept has no context."""
    senses = sorted(resolved_senses(name, sources), key=lambda each: _tagged(each).is_marked)
    return senses[0].gloss if senses else ""
