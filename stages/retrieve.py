"""Retrieve each pair's 2-hop subgraph, capped by relevance."""

from kegcl import paths
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.sentences import SentenceEncoder
from kegcl.params import Params
from kegcl.qa.groundings import load_groundings
from kegcl.qa.questions import load_questions
from kegcl.qa.retrieval import PairRetriever
from kegcl.qa.subgraphs import subgraph_metrics
from stages import _stage


def main(params: Params) -> None:
    encoder = SentenceEncoder(params.sentence_encoder.name)
    # The model takes this copy, so that new questions meet the very encoder that ranked the old.
    encoder.save(paths.SENTENCE_ENCODER)
    graph = KnowledgeGraph.load(paths.GRAPH)
    retriever = PairRetriever(graph, encoder, **params.retrieve.model_dump())
    subgraphs, uncapped_sizes = retriever.retrieve(
        load_questions(paths.QUESTIONS), load_groundings(paths.GROUNDINGS)
    )
    subgraphs.save(paths.SUBGRAPHS)
    _stage.write_metrics("retrieve", params, subgraph_metrics(subgraphs, uncapped_sizes))


if __name__ == "__main__":
    _stage.run(main)
