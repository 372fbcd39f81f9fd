"""Another relevance ranking: bridges that join the question to the choice come before the rest."""

import numpy as np

from kegcl import paths
from kegcl._io.ragged import Ragged
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.retrieval import most_relevant
from kegcl.params import Params
from kegcl.qa._data.groundings import load_groundings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._data.subgraphs import VECTORS_FILE, NodeType
from kegcl.qa._prepare.retrieval import PairRetriever
from kegcl.text._sentences import SentenceEncoder


def rewrite_subgraphs(params: Params) -> None:
    retriever = _PathsFirst(
        KnowledgeGraph.load(paths.GRAPH),
        SentenceEncoder(params.sentence_encoder.name),
        known=ConceptVectors.load(paths.SUBGRAPHS / VECTORS_FILE),
        **params.retrieve.model_dump(),
    )
    found = retriever.retrieve(load_questions(paths.QUESTIONS), load_groundings(paths.GROUNDINGS))
    found.subgraphs.save(paths.SUBGRAPHS)


class _PathsFirst(PairRetriever):
    def _cap_and_connect(
        self, nodes: Ragged, node_type: np.ndarray, to_question: np.ndarray, to_choice: np.ndarray
    ) -> dict[str, Ragged]:
        def adjacent_to(kind: NodeType) -> np.ndarray:
            ends = nodes.where(node_type == kind)
            ones = np.ones(len(ends.values), np.float32)
            return self._retriever.best_neighbors(nodes, ends, ones, count=1) > 0

        joins = adjacent_to(NodeType.QUESTION) & adjacent_to(NodeType.ANSWER)
        tier = node_type + ((node_type == NodeType.BRIDGE) & ~joins)
        kept = most_relevant(
            nodes, tier=tier, relevance=to_question + to_choice, limit=self._max_nodes
        )
        columns = (each[kept.values] for each in (node_type, to_question, to_choice))
        return super()._cap_and_connect(kept.with_values(nodes.values[kept.values]), *columns)
