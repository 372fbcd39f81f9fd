"""New questions through the same steps as the pipeline's stages."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Protocol, Self

from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge._edits import Edit
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import Glossary, SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import ModelParams
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.questions import Question
from kegcl.qa._prepare.candidates import Candidates, find_candidates
from kegcl.qa._prepare.describing import Describer
from kegcl.qa._prepare.grounding import Grounder
from kegcl.qa._prepare.retrieval import PairRetriever
from kegcl.qa._prepare.searching import SentenceFinder
from kegcl.text._sentences import SentenceEncoder


class EvidenceSource(Protocol):
    """One kind of thing that can be found out about questions, from one kind of knowledge.

    `Preprocessor` runs them all in memory. A step runs one and stores its part, and may ask it for
    more, as `retrieve` does for its metrics.
    """

    def extend(self, findings: Findings) -> Findings:
        """With this source's part filled in. It may read the parts of the sources before it."""


class Preprocessor:
    """Grounds, describes, searches and retrieves. `known` holds vectors made earlier."""

    _grounder_kind, _describer_kind = Grounder, Describer

    def __init__(
        self,
        params: ModelParams,
        graph: KnowledgeGraph,
        sense_sources: Sequence[SenseSource],
        encoder: SentenceEncoder,
        *,
        known: ConceptVectors | None = None,
        corpus: Corpus | None = None,
    ) -> None:
        splitter = WordSplitter(params.ground.spacy_pipeline)
        self._graph, self._reads_words = graph, params.graph._reads_relation_words
        self._grounder = self._grounder_kind(params, graph, splitter)
        self._describer = self._describer_kind._under(
            params, graph, sense_sources, splitter, lambda: encoder
        )
        # The glossary alone, since the API would be asked about every node.
        glossary = [each for each in sense_sources[:1] if isinstance(each, Glossary)]
        self._retriever = PairRetriever(
            graph, encoder, known=known, senses=glossary, **params.retrieve.model_dump()
        )
        self._finder, self._routes = None, params.retrieve.routes
        if corpus and params.context.sentences:
            self._finder = SentenceFinder(corpus, encoder, self._grounder, params.context)

    @cached_property
    def _sources(self) -> list[EvidenceSource]:
        finders = [self._finder] if self._finder else []
        return [self._grounder, self._describer, *finders, self._retriever]

    def after_edit(self, edit: Edit) -> Self:
        """For an edit that is not sweeping. This one stays as it was."""
        edited, graph = copy(self), edit.graph
        edited._graph, edited._retriever = graph, self._retriever.after_edit(edit)
        edited._grounder = self._grounder.after_edits(graph)
        edited._describer = self._describer.after_edits(graph)
        edited._finder = self._finder and replace(self._finder, grounder=edited._grounder)
        vars(edited).pop("_sources", None)
        return edited

    def candidates(self, questions: Sequence[Question]) -> list[Candidates]:
        return list(find_candidates(self._graph, self._grounder, questions, self._routes))

    def find(self, questions: Sequence[Question], *, subgraphs: bool = True) -> Findings:
        """With a corpus there are always subgraphs, since its sentences are nodes of them."""
        findings = Findings(self._graph, questions)
        for source in self._sources:
            if subgraphs or self._finder or source is not self._retriever:
                findings = source.extend(findings)
        if findings.subgraphs and self._reads_words:
            worded = self._retriever.with_relation_vectors(findings.subgraphs)
            return replace(findings, subgraphs=worded)
        return findings
