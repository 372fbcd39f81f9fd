"""Retrieving the subgraph of each (question, choice) pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.retrieval import SubgraphRetriever, most_relevant, pagerank, similarities
from kegcl.knowledge.sentences import SentenceEncoder
from kegcl.knowledge.terms import term_text
from kegcl.qa.groundings import Grounding
from kegcl.qa.questions import Question
from kegcl.qa.subgraphs import NodeType, Subgraphs
from kegcl.ragged import Ragged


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
        candidates, node_type = self._candidates(groundings)
        occurring = np.unique(candidates.values)
        names = [term_text(self._graph.concepts[concept]) for concept in occurring]
        stems = [question.text for question in questions for _ in question.choices]
        choices = [choice for question in questions for choice in question.choices]
        # One call, because most choices are also the name of a concept.
        vectors, stem_vectors, choice_vectors = np.split(
            self._encoder.encode(names + stems + choices), np.cumsum([len(names), len(stems)])
        )

        rows = candidates.with_values(np.searchsorted(occurring, candidates.values))
        to_question = similarities(vectors, rows, stem_vectors)
        to_choice = similarities(vectors, rows, choice_vectors)
        kept = most_relevant(
            candidates, tier=node_type, relevance=to_question + to_choice, limit=self._max_nodes
        )

        def of_kept(values: np.ndarray) -> Ragged:
            return kept.with_values(values[kept.values])

        nodes = of_kept(candidates.values)
        edges = self._retriever.edges(nodes)
        used = np.unique(rows.values[kept.values])
        subgraphs = Subgraphs(
            ids=[question.id for question in questions for _ in question.choices],
            relations=self._graph.relations,
            concept=nodes,
            node_type=of_kept(node_type),
            question_similarity=of_kept(to_question),
            choice_similarity=of_kept(to_choice),
            pagerank=nodes.with_values(pagerank(nodes, edges)),
            head=edges.head,
            tail=edges.tail,
            relation=edges.relation,
            vector_concepts=occurring[used],
            vectors=vectors[used].astype(np.float16),
        )
        return Retrieved(subgraphs, candidates.lengths)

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
