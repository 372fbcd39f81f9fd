"""More inputs for each node, which say how it bears on what tells a question's choices apart.

Most choices suit the question's topic, so their similarity to the whole question is much alike.
docs/method.md defines each hint.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from kegcl._io.ragged import Ragged, offsets_from_lengths
from kegcl.knowledge.retrieval import SubgraphRetriever, most_relevant, similarities
from kegcl.qa._data.groundings import Grounding, main_concepts
from kegcl.qa._data.subgraphs import NodeType

_BEST_NEIGHBORS = 3


class HintFinder:
    """`vectors[vector_row[concept]]` is a concept's vector, for every candidate node."""

    def __init__(
        self,
        retriever: SubgraphRetriever,
        degree: np.ndarray,
        vectors: np.ndarray,
        vector_row: np.ndarray,
    ) -> None:
        self._retriever, self._degree = retriever, degree
        self._vectors, self._vector_row = vectors, vector_row

    def hints(
        self,
        groundings: Sequence[Grounding],
        question_vectors: np.ndarray,
        candidates: Ragged,
        kept: Mapping[str, Ragged],
    ) -> Ragged:
        """For each pair, `HINT_COUNT` numbers a node, each scaled to a spread of about 1.

        `candidates` holds each pair's nodes before the cap, and `kept` its columns after it.
        """
        first_pair = offsets_from_lengths([len(each.choices) for each in groundings])
        topic = self._topics(groundings, question_vectors, first_pair)
        has_topic = topic >= 0
        topic_vector = np.zeros_like(question_vectors)
        topic_vector[has_topic] = self._vectors[self._vector_row[topic[has_topic]]]
        rest = _without(question_vectors, topic_vector)

        nodes = _by_question(kept["concept"], first_pair)
        others = _by_question(candidates, first_pair)
        others = others.where(others.values != topic[others.row_of_value])
        is_answer = kept["node_type"].values == NodeType.ANSWER
        best = self._retriever.best_neighbors(
            nodes.where(is_answer), others, self._similarities(others, rest), count=_BEST_NEIGHBORS
        )
        support = np.zeros(len(is_answer))
        support[is_answer] = 7.5 * (best - 0.2)
        columns = [
            3.0 * (nodes.values == topic[nodes.row_of_value]),
            3.0 * (kept["choice_similarity"].values > 0.999),
            5.0 * (self._similarities(nodes, topic_vector) - 0.3),
            7.5 * (self._similarities(nodes, rest) - 0.1),
            0.625 * (np.log1p(self._degree[nodes.values]) - 4),
            support,
        ]
        values = np.column_stack(columns).astype(np.float32).ravel()
        return Ragged(values, kept["concept"].offsets * len(columns))

    def _topics(
        self, groundings: Sequence[Grounding], question_vectors: np.ndarray, first_pair: np.ndarray
    ) -> np.ndarray:
        """Each question's concept that is adjacent to the most choices, or −1 if it has none."""
        asked = Ragged.from_rows(
            [sorted({m.concept for m in each.question}) for each in groundings]
        )
        choices = Ragged.from_rows(
            [main_concepts(one) for each in groundings for one in each.choices]
        )
        question = np.repeat(np.arange(len(groundings)), np.diff(first_pair))
        ones = np.ones(len(choices.values), np.float32)
        adjacent = self._retriever.best_neighbors(asked.take(question), choices, ones, count=1)
        place = asked.with_values(np.arange(len(asked.values))).take(question).values
        best = most_relevant(
            asked,
            tier=-np.bincount(place, adjacent, len(asked.values)),
            relevance=self._similarities(asked, question_vectors),
            limit=1,
        )
        topic = np.full(len(groundings), -1)
        topic[best.row_of_value] = asked.values[best.values]
        return topic

    def _similarities(self, concepts: Ragged, queries: np.ndarray) -> np.ndarray:
        rows = concepts.with_values(self._vector_row[concepts.values])
        return similarities(self._vectors, rows, queries)


def _by_question(by_pair: Ragged, first_pair: np.ndarray) -> Ragged:
    return Ragged(by_pair.values, by_pair.offsets[first_pair])


def _without(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Unit vectors with no part along the unit `directions`."""
    rest = vectors - (vectors * directions).sum(axis=1, keepdims=True) * directions
    # A question that is only its topic leaves rounding errors, which must not grow to length 1.
    return rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 0.1)
