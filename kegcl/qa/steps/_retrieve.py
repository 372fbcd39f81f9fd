"""The `retrieve` stage."""

from pathlib import Path

from kegcl import paths
from kegcl._runtime.hardware import Device
from kegcl.knowledge.glossary import Glossary
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import Params
from kegcl.qa._data.groundings import load_groundings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._data.subgraphs import subgraph_metrics
from kegcl.qa._prepare.retrieval import PairRetriever
from kegcl.qa.steps._metrics import write_step_metrics
from kegcl.text._sentences import SentenceEncoder


def retrieve(params: Params, project: Path = Path(), *, device: Device = None) -> None:
    """Retrieve each pair's 2-hop subgraph, capped by relevance."""
    encoder = SentenceEncoder(params.sentence_encoder.name, device=device)
    # The model takes this copy, so that new questions meet the very encoder that ranked the old.
    encoder.save(project / paths.SENTENCE_ENCODER)
    encoder._use_precision(params.sentence_encoder.precision)
    graph = KnowledgeGraph.load(project / paths.GRAPH)
    senses = [Glossary(project / paths.GLOSSARY)] if params.retrieve.definitions else []
    retriever = PairRetriever(graph, encoder, senses=senses, **params.retrieve.model_dump())
    subgraphs, uncapped_sizes = retriever.retrieve(
        load_questions(project / paths.QUESTIONS), load_groundings(project / paths.GROUNDINGS)
    )
    retriever.with_relation_vectors(subgraphs).save(project / paths.SUBGRAPHS)
    write_step_metrics(project, "retrieve", params, subgraph_metrics(subgraphs, uncapped_sizes))
