"""Retrieving the subgraph of each (question, choice) pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kegcl._progress import progress
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.retrieval import SubgraphRetriever, most_relevant, pagerank, similarities
from kegcl.knowledge.sentences import SentenceEncoder
from kegcl.knowledge.terms import term_text
from kegcl.qa.groundings import Grounding
from kegcl.qa.questions import Question
from kegcl.qa.subgraphs import NodeType, Subgraphs
from kegcl.ragged import Ragged

# Ranking takes some 50 bytes of scratch for each uncapped node, so it goes by chunks.
_QUESTIONS_A_CHUNK = 512


class Retrieved(NamedTuple):
    subgraphs: Subgraphs
    #: How many nodes each pair had before the cap.
    uncapped_sizes: np.ndarray


class PairRetriever:
    """Finds a pair's grounded concepts and the bridges between them, and keeps the most relevant.

    A node's relevance is its similarity to the question plus its similarity to the choice.
    Encoding the two apart reads each question once, instead of once for every choice.
    """

    def __init__(self, graph: KnowledgeGraph, encoder: SentenceEncoder, *, max_nodes: int) -> None:
        self._graph = graph
        self._retriever = SubgraphRetriever(graph)
        self._encoder = encoder
        self._max_nodes = max_nodes

    def retrieve(self, questions: Sequence[Question], groundings: Sequence[Grounding]) -> Retrieved:
        starts = range(0, len(questions), _QUESTIONS_A_CHUNK)
        chunks = [slice(start, start + _QUESTIONS_A_CHUNK) for start in starts]
        candidates = [self._candidates(groundings[chunk]) for chunk in chunks]
        occurring = _distinct([nodes for nodes, _ in candidates])
        vectors, text_vector = self._embed(occurring, questions)

        parts = []
        shown = progress(chunks, label="Subgraphs", unit="chunks")
        for chunk, (nodes, node_type) in zip(shown, candidates, strict=True):
            rows = nodes.with_values(np.searchsorted(occurring, nodes.values))
            pairs = [(each.text, choice) for each in questions[chunk] for choice in each.choices]
            to_question, to_choice = (
                similarities(vectors, rows, np.stack([text_vector[text] for text in texts]))
                for texts in zip(*pairs, strict=True)
            )
            parts.append(self._cap_and_connect(nodes, node_type, to_question, to_choice))

        used = _distinct([part["concept"] for part in parts])
        subgraphs = Subgraphs(
            ids=[question.id for question in questions for _ in question.choices],
            relations=self._graph.relations,
            vector_concepts=used,
            vectors=vectors[np.searchsorted(occurring, used)].astype(np.float16),
            **{name: Ragged.concatenate([part[name] for part in parts]) for name in parts[0]},
        )
        return Retrieved(subgraphs, np.concatenate([nodes.lengths for nodes, _ in candidates]))

    def _embed(
        self, concepts: np.ndarray, questions: Sequence[Question]
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The concepts' vectors, and those of the questions and choices by their text."""
        names = [term_text(self._graph.concepts[concept]) for concept in concepts]
        texts = list({text for each in questions for text in (each.text, *each.choices)})
        # One call, because most choices are also the name of a concept.
        vectors = self._encoder.encode(names + texts)
        return vectors[: len(names)], dict(zip(texts, vectors[len(names) :], strict=True))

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
        nodes = self._retriever.nodes(Ragged.from_rows([va + vq for va, vq in pairs]))
        grounded = np.array([(len(va), len(vq)) for va, vq in pairs], np.int64).reshape(-1, 2)
        counts = np.column_stack([grounded, nodes.lengths - grounded.sum(axis=1)])
        types = np.array([NodeType.ANSWER, NodeType.QUESTION, NodeType.BRIDGE], np.int8)
        return nodes, np.repeat(np.tile(types, len(pairs)), counts.ravel())


def _distinct(parts: Sequence[Ragged]) -> np.ndarray:
    return np.unique(np.concatenate([np.unique(part.values) for part in parts]))
