"""New questions through the same steps as the pipeline's stages."""

from collections.abc import Sequence
from typing import Protocol

from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import ModelParams
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.questions import Question
from kegcl.qa._prepare.describing import Describer
from kegcl.qa._prepare.grounding import Grounder
from kegcl.qa._prepare.retrieval import PairRetriever
from kegcl.text._sentences import SentenceEncoder


class EvidenceSource(Protocol):
    """One kind of thing that can be found out about questions, from one kind of knowledge.

    `Preprocessor` runs them all in memory. A step runs one and stores its part, and may ask it for
    more, as `retrieve` does for its metrics.
    """

    def extend(self, findings: Findings) -> Findings:
        """With this source's part filled in. It may read the parts of the sources before it."""


class Preprocessor:
    """Grounds, describes and retrieves. `known` holds vectors that `encoder` made earlier."""

    _grounder_kind, _describer_kind = Grounder, Describer

    def __init__(
        self,
        params: ModelParams,
        graph: KnowledgeGraph,
        sense_sources: Sequence[SenseSource],
        encoder: SentenceEncoder,
        *,
        known: ConceptVectors | None = None,
    ) -> None:
        splitter = WordSplitter(params.ground.spacy_pipeline)
        self._graph = graph
        self._sources: list[EvidenceSource] = [
            self._grounder_kind(params, graph, splitter),
            self._describer_kind._under(params, graph, sense_sources, splitter, lambda: encoder),
            PairRetriever(graph, encoder, known=known, **params.retrieve.model_dump()),
        ]

    def find(self, questions: Sequence[Question], *, subgraphs: bool = True) -> Findings:
        findings = Findings(self._graph, questions)
        for source in self._sources:
            if subgraphs or not isinstance(source, PairRetriever):
                findings = source.extend(findings)
        return findings
